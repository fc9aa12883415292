# shellcheck shell=bash
# Measures spind and its peers on the public schema of the current database.  A case plans what it
# wants to compare, and then measures it.  That leaves the median seconds in $medians, and the
# figures of what was planned last in $seconds, $results, $peak_mib and $temp_mib.

source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.sh"

current_case='' seconds='' results='' peak_mib='' temp_mib=''
labels=() commands=() medians=()

calculate() { awk "BEGIN { print ($1) }"; }

# Prints the line whose first field is the median (the higher one of an even count).
median_line() { sort -g | awk '{ line[NR] = $0 } END { print line[int(NR / 2) + 1] }'; }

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

# plan LABEL COMMAND...: the command runs something once, and prints its seconds, peak MiB, number
# of results, MiB of files and further details, separated by tabs.
plan() {
  labels+=("$1")
  commands+=("$(printf '%q ' "${@:2}")")
}

# The planned commands take turns, so that a busy spell slows them alike.
measure() {
  local run i details lines=()
  for ((run = 0; run < RUNS; run++)); do
    for i in "${!commands[@]}"; do lines[i]+=$(eval "${commands[i]}")$'\n'; done
  done
  medians=()
  for i in "${!commands[@]}"; do
    IFS=$'\t' read -r seconds _ results temp_mib details < <(printf %s "${lines[i]}" | median_line)
    peak_mib=$(cut -f 2 <<<"${lines[i]}" | sort -n | tail -n 1)
    medians+=("$seconds")
    printf '  %-40s %9.3f s  %s results' "${labels[i]}" "$seconds" "$results"
    ((peak_mib == 0)) || printf ', %s MiB private' "$peak_mib"
    echo "${temp_mib:+, $temp_mib MiB of files}"
    [[ -z $details ]] || tr '\t' '\n' <<<"$details" | fold -sw 94 | sed 's/^/      /'
  done
  labels=() commands=()
}

# run_query SETTINGS SQL [SQL_FOR_DETAILS], in a new connection.
run_query() {
  printf '%s\n' "$2" >"$SPIND_CLUSTER/query.sql"
  PGOPTIONS="-c jit=off -c client_min_messages=warning $(sed -E 's/(^| )([^ ])/ -c \2/g' <<<"$1")" \
    perl "$checkout/bench/lib/peak-memory.pl" "$(head -n 1 "$PGHOST/data/postmaster.pid")" \
    psql -XqAt --set=ON_ERROR_STOP=1 -c '\timing on' -f "$SPIND_CLUSTER/query.sql" |
    awk '/^Time:/ { ms += $2; next } /^Peak:/ { printf "%s\t%s\t%s\t", ms / 1000, $2, value } { value = $0 }' &&
    sql -F $'\t' -c "${3:-SELECT}"
}

# plan_spind LABEL ARGUMENTS [SETTINGS]: two processes, unless the settings say otherwise.
plan_spind() {
  local of_the_run=''
  [[ $2 == *'store => false'* ]] || of_the_run=$(<"$checkout/bench/lib/last-run.sql")
  plan "$1" run_query "spind.max_workers=1 ${3:-} ${SETTINGS:-}" \
    "SELECT count(*) FROM spind_discover('public', $2);" "$of_the_run"
}

measure_spind() {
  plan_spind "$@"
  measure
}

# The read floor: counting every column once, with two processes.
plan_floor() {
  plan "${1:-read floor}" run_query max_parallel_workers_per_gather=1 "$(sql -c "
    SELECT format('SELECT %s FROM %I;', string_agg(format('count(%I)', column_name), ', '), table_name)
    FROM information_schema.columns WHERE table_schema = 'public' GROUP BY table_name") SELECT 'no';"
}

plain_query() { sql --set=threshold="$1" -f "$checkout/bench/lib/plain-query.sql"; }

# plan_plain_sql THRESHOLD
plan_plain_sql() {
  plan "plain SQL in PostgreSQL, as text" \
    run_query "max_parallel_workers_per_gather=1 work_mem=256MB" "$(plain_query "$1")"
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

# run_duckdb FILE QUERY: runs the query twice, the first time only to warm DuckDB's cache.
run_duckdb() {
  printf 'SET threads = 2;\n.timer on\n%s\n%s\n' "$2" "$2" |
    "$DUCKDB" -bail -list -noheader -readonly "$1" |
    awk -v OFS='\t' 'NR == 1 { value = $0 } /^Run Time/ { time = $5 } END { print time, 0, value }'
}

# plan_duckdb THRESHOLD: the same query as plain SQL.
plan_duckdb() {
  local file=$SPIND_CLUSTER/$PGDATABASE.duckdb
  [[ -f $file ]] || copy_to_duckdb "$file"
  plan "DuckDB $("$DUCKDB" --version | cut -d' ' -f1), as text" run_duckdb "$file" "$(plain_query "$1")"
}
