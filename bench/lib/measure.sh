# shellcheck shell=bash
# Measures spind and its peers on the public schema of the current database.  Each measuring
# function prints a line and leaves the median, in seconds, in $seconds.

source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.sh"

current_case='' seconds='' results='' peak_mib='' temp_mib=''

calculate() { awk "BEGIN { print ($1) }"; }

# Prints the line whose first field is the median (the higher one of an even count).
median_line() { sort -g | awk '{ line[NR] = $0 } END { print line[int(NR / 2) + 1] }'; }

print_time() { printf '  %-40s %9.3f s  %s\n' "$1" "$seconds" "${2:-}"; }

# report LABEL EXPRESSION ['<='|'>=' TARGET]
report() {
  local value verdict=''
  value=$(calculate "$2")
  if (($# > 2)); then
    verdict=$(calculate "$value $3 $4 ? \"met\" : \"MISSED\"")
    verdict="target $3 $4: $verdict"
    printf '%-12s %-40s %9.3f    %s\n' "$current_case" "$1" "$value" "$verdict" \
      >>"$SPIND_CLUSTER/summary"
  fi
  printf '  %-40s %9.3f    %s\n' "$1" "$value" "$verdict"
}

# timed SETTINGS FILE: runs the file in a new connection.
# Prints "seconds peak-MiB last-value", separated by tabs.
timed() {
  PGOPTIONS="-c jit=off -c client_min_messages=warning $(sed -E 's/(^| )([^ ])/ -c \2/g' <<<"$1")" \
    perl "$checkout/bench/lib/peak-memory.pl" "$(head -n 1 "$PGHOST/data/postmaster.pid")" \
    psql -XqAt --set=ON_ERROR_STOP=1 -c '\timing on' -f "$2" |
    awk -v OFS='\t' '/^Time:/ { ms += $2; next } /^Peak:/ { print ms / 1000, $2, value } { value = $0 }'
}

# measure_query RUNS SETTINGS SQL [SQL_FOR_DETAILS]
measure_query() {
  local run line lines=()
  printf '%s\n' "$3" >"$SPIND_CLUSTER/query.sql"
  for ((run = 0; run < $1; run++)); do
    line=$(timed "$2" "$SPIND_CLUSTER/query.sql")
    lines+=("$line"$'\t'"$(sql -F $'\t' -c "${4:-SELECT}")")
  done
  IFS=$'\t' read -r seconds _ results temp_mib details < <(printf '%s\n' "${lines[@]}" | median_line)
  peak_mib=$(printf '%s\n' "${lines[@]}" | cut -f 2 | sort -n | tail -n 1)
}

# measure_spind LABEL ARGUMENTS [SETTINGS]: two processes, unless the settings say otherwise.
measure_spind() {
  local of_the_run=''
  [[ $2 == *'store => false'* ]] || of_the_run=$(<"$checkout/bench/lib/last-run.sql")
  measure_query "$RUNS" "spind.max_workers=1 ${3:-} ${SETTINGS:-}" \
    "SELECT count(*) FROM spind_discover('public', $2);" "$of_the_run"
  print_time "$1" "$results results, $peak_mib MiB private${temp_mib:+, $temp_mib MiB of files}"
  [[ -z $details ]] || tr '\t' '\n' <<<"$details" | fold -sw 94 | sed 's/^/      /'
}

# The read floor: counting every column once, with two processes.
measure_floor() {
  measure_query "$RUNS" max_parallel_workers_per_gather=1 "$(sql -c "
    SELECT format('SELECT %s FROM %I;', string_agg(format('count(%I)', column_name), ', '), table_name)
    FROM information_schema.columns WHERE table_schema = 'public' GROUP BY table_name")"
  print_time "${1:-read floor}"
}

plain_query() { sql --set=threshold="$1" -f "$checkout/bench/lib/plain-query.sql"; }

# measure_plain_sql THRESHOLD RUNS
measure_plain_sql() {
  measure_query "$2" "max_parallel_workers_per_gather=1 work_mem=256MB" "$(plain_query "$1")"
  print_time "plain SQL in PostgreSQL" "$results results as text, $peak_mib MiB private"
}

copy_to_duckdb() {
  local table columns values
  rm -f "$1.new"
  while IFS='|' read -r table columns values; do
    sql -c "COPY (SELECT $values FROM $table) TO STDOUT (FORMAT csv)" |
      quietly "$DUCKDB" "$1.new" "CREATE TABLE $table ($columns);
        COPY $table FROM '/dev/stdin' (FORMAT csv, HEADER false, AUTO_DETECT false)"
  done < <(sql -c "
    SELECT attrelid::regclass,
           string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum),
           string_agg(format('%I::text', attname), ', ' ORDER BY attnum)
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attnum > 0 GROUP BY 1")
  mv "$1.new" "$1"
}

# measure_duckdb THRESHOLD: the same query as plain SQL.  The first run only warms DuckDB's cache.
measure_duckdb() {
  local file=$SPIND_CLUSTER/$PGDATABASE.duckdb query run output
  [[ -f $file ]] || copy_to_duckdb "$file"
  query=$(plain_query "$1")
  output=$({
    printf 'SET threads = 2;\n.timer on\n'
    for ((run = 0; run <= RUNS; run++)); do printf '%s\n' "$query"; done
  } | "$DUCKDB" -bail -list -noheader -readonly "$file")
  seconds=$(awk '/^Run Time/ && seen++ { print $5 }' <<<"$output" | median_line)
  print_time "DuckDB $("$DUCKDB" --version | cut -d' ' -f1)" "${output%%$'\n'*} results as text"
}
