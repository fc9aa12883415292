# Prints a table per variant from the lines of pg_temp.score.  If judge is 1, checks the targets.

function ratio(part, whole) { return whole ? part / whole : 0 }

function target(what, value, relation, limit,    met) {
  met = relation == ">=" ? value >= limit : value <= limit
  printf "%s %s: %.3f %s %.2f\n", (met ? "ok" : "not ok"), what, value, relation, limit
  if (!met) status = 1
}

{
  name = $1
  variant = $2
  if (!(variant in databases)) variants[++variant_count] = variant
  precision = ratio($4, $3)
  recall = ratio($6, $5)
  f1 = ratio(2 * precision * recall, precision + recall)
  if (variant == variants[1]) first_f1[name] = f1
  lines[variant] = lines[variant] sprintf("  %-16s %9.3f %7.3f %7.3f %7d/%-4d %4d\n",
                                          name, precision, recall, f1, $8, $7, $9)
  databases[variant]++
  f1_sum[variant] += f1
  fall_sum[variant] += first_f1[name] - f1
  high[variant] += $7
  high_right[variant] += $8
}

END {
  for (i = 1; i <= variant_count; i++) {
    v = variants[i]
    mean[v] = f1_sum[v] / databases[v]
    fall[v] = fall_sum[v] / databases[v]
    sure[v] = ratio(high_right[v], high[v])
    printf "%-18s %9s %7s %7s %12s %4s\n%s", v, "precision", "recall", "F1", "right/high", "low", lines[v]
    printf "  mean F1 %.3f, precision of high %.3f\n\n", mean[v], sure[v]
  }
  if (!judge) exit
  target("mean F1", mean["as published"], ">=", 0.90)
  target("precision of high", sure["as published"], ">=", 0.95)
  target("mean F1 with meaningless names", mean["meaningless names"], ">=", 0.60)
  target("precision of high with meaningless names", sure["meaningless names"], ">=", 0.90)
  target("fall in F1 with 1% orphans", fall["1% orphans"], "<=", 0.05)
  target("fall in F1 with 5% orphans", fall["5% orphans"], "<=", 0.05)
  target("fall in F1 with keys dropped", fall["keys dropped"], "<=", 0.10)
  exit status
}
