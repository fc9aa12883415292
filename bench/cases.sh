# shellcheck shell=bash
# The benchmark's cases and their targets.  The case "a-b" is the function case_a_b.

source "$(dirname "${BASH_SOURCE[0]}")/lib/measure.sh"
source "$checkout/bench/lib/data.sh"
source "$checkout/bench/search/case.sh"
source "$checkout/bench/lib/citus.sh"
source "$checkout/bench/lib/command.sh"

# shellcheck disable=SC2034 # run.sh reads it
cases=(
  "unary: TPC-H, unary, 0.9"
  "plain-sql: the same, against one query in plain SQL"
  "nary-exact: TPC-H, all arities, 1.0"
  "nary: TPC-H, all arities, 0.9"
  "plain: TPC-H with primary keys, the plain call"
  "keyless: TPC-H with no declared key, the plain call"
  "cache: the same with a cache: its first run, with no change, and after a day's work"
  "check: TPC-H with primary keys, spind_check of its foreign keys against a run"
  "uuid-keys: TPC-H with uuid keys, unary"
  "text-keys: TPC-H with text keys, unary"
  "parallel: two processes against one"
  "large: ten times the scale in 256 MB, unary"
  "command: TPC-H, unary, by the command without the extension"
  "command-large: the same at ten times the scale"
  "command-far: NetBox by the command, 30 ms away"
  "citus: TPC-H on a Citus coordinator and two workers"
  "t2d: t2d, unary, 1.0, as text, not stored"
  "t2d-nary: t2d, all arities, 1.0, as text, not stored"
  "acnh-nary: acnh, all arities, 1.0, as text, not stored"
  "wide: 5,000 small tables of ten columns, the plain call"
  "wide-ints: the same with only small integers"
  "tiny: three small tables, the plain call"
  "search: the search index of 10,000 tables"
  "copy: a table of eight columns and its copy, at two sizes"
  "large-parent: a composite key into a large table, where SPIND's filter pays"
  "early-stop: what the early stop buys"
  "crowded: skewed whole numbers, where ranges from a sample pay"
  "vectors: what AVX2 buys"
)

unary="0.9, max_arity => 1"
all_arities="search => 'all'"
as_text="1.0, search => 'all', compare => 'text', store => false"

# against_floor ARGUMENTS TARGET
against_floor() {
  plan_floor
  measure_spind spind "$1"
  report "spind / read floor" "$seconds / ${medians[-2]}" '<=' "$2"
}

case_unary() {
  use_tpch
  if [[ $PEERS == 1 ]] && command -v "$DUCKDB" >/dev/null; then
    plan_duckdb 0.9
    against_floor "$unary" 1.4
    report "DuckDB / spind" "${medians[0]} / $seconds" '>=' 2.5
  else
    [[ $PEERS != 1 ]] || echo "  DuckDB left out: \"$DUCKDB\" is not on the PATH"
    against_floor "$unary" 1.4
  fi
}

case_plain_sql() {
  [[ $PEERS == 1 ]] || return 0
  use_tpch
  plan_plain_sql 0.9
  plan_spind spind "$unary"
  RUNS=1 measure # takes minutes at scale 1
  report "plain SQL / spind" "${medians[0]} / $seconds"
}

case_nary_exact() {
  use_tpch
  against_floor "1.0, $all_arities" 3
}

case_nary() {
  use_tpch
  against_floor "0.9, $all_arities" 6
}

case_plain() {
  use_tpch_variant keys -f "$data/primary-keys.sql"
  against_floor 0.9 6
}

case_keyless() {
  use_tpch
  against_floor 0.9 3
}

cached=spind.cache_limit=10GB

# after PSQL_ARGUMENT... -- COMMAND...
after() {
  local before=()
  while [[ $1 != -- ]]; do
    before+=("$1")
    shift
  done
  quietly sql "${before[@]}" && "${@:2}"
}

# plan_after LABEL SETTINGS PSQL_ARGUMENT...: a run under the label that has the cache.
plan_after() {
  plan_spind "$1" "0.9, label => 'cached'" "$2"
  commands[-1]="after $(printf '%q ' "${@:3}") -- ${commands[-1]}"
}

# It changes its data, so it has a copy of its own.
case_cache() {
  sql -d postgres -c "DROP DATABASE IF EXISTS \"tpch_${SCALE}_changing\"" 2>/dev/null
  use_tpch_variant changing -c SELECT
  plan_after "first run" $cached -c "DELETE FROM spind_runs WHERE label = 'cached'"
  plan_after "nothing changed" $cached -c SELECT
  plan_after "a day later" $cached -f "$data/one-day.sql"
  plan_spind "no cache" 0.9
  measure
  report "first run / full run" "${medians[0]} / $seconds"
  report "nothing changed / full run" "${medians[1]} / $seconds" '<=' 0.1
  report "a day later / full run" "${medians[2]} / $seconds" '<=' 0.3
  report "cache / tables" "$(sql -c "SELECT (counters->>'cache_bytes')::bigint / 2 ^ 20 FROM spind_runs
                                     WHERE is_current AND label = 'cached'") / $(table_mib)"
}

case_check() {
  use_tpch_variant keys -f "$data/primary-keys.sql"
  quietly sql -c "SELECT count(*) FROM spind_discover('public')" \
    -c "SELECT spind_accept(id) FROM spind_fk_suggestions"
  plan_spind run 0.9
  plan check run_query spind.max_workers=1 'SELECT count(*) FROM spind_check();'
  measure
  report "check / run" "$seconds / ${medians[-2]}" '<=' 0.5
  local uncached=$seconds
  PGOPTIONS="-c $cached" quietly sql -c "SELECT count(*) FROM spind_discover('public')"
  plan "check, with a cache" run_query spind.max_workers=1 'SELECT count(*) FROM spind_check();'
  measure
  report "with a cache / without" "$seconds / $uncached"
}

with_keys_of_type() {
  use_tpch_variant "$1" --set=type="$1" -f "$data/retype-keys.sql"
  against_floor "$unary" 3
}
case_uuid_keys() { with_keys_of_type uuid; }
case_text_keys() { with_keys_of_type text; }

use_skewed_tpch() { use_tpch_variant skewed -f "$data/skew.sql"; }

# speed_up LABEL ARGUMENTS
speed_up() {
  plan_spind "$1, one process" "$2" spind.max_workers=0
  measure_spind "$1, two processes" "$2"
  report "$1, one / two" "${medians[0]} / $seconds" '>=' 1.7
}

case_parallel() {
  use_tpch
  speed_up TPC-H "$unary"
  speed_up "97% in one table" "$unary, tables => '{lineitem,part,supplier,nation,region}'"
  use_skewed_tpch
  speed_up "half one value" "$unary"
}

case_large() {
  local scale floors=() times=()
  for scale in "$SCALE" "$(calculate "$SCALE * 10")"; do
    use_tpch "$scale"
    plan_floor "read floor, scale $scale"
    measure_spind "spind, scale $scale" "$unary" spind.work_mem=256MB
    floors+=("${medians[0]}")
    times+=("$seconds")
  done
  report "growth of the read floor" "${floors[1]} / ${floors[0]}"
  report "growth of spind" "${times[1]} / ${times[0]}" '<=' 12
  report "private memory / budget" "$peak_mib / 256" '<=' 1.25
  report "temporary files / tables" "$temp_mib / $(table_mib)" '<=' 1
}

case_citus() {
  if ! has_citus; then
    echo "  left out: Citus is not installed"
    return
  fi
  citus_start
  use_tpch_variant keys -f "$data/primary-keys.sql"
  measure_on_citus unary "$unary"
  measure_on_citus plain 0.9
  use_skewed_tpch
  measure_on_citus skewed "$unary"
}

case_t2d() {
  use_shared_data paper-data/t2d
  [[ $PEERS != 1 ]] || plan_plain_sql 1.0
  measure_spind spind "$as_text, max_arity => 1"
  report seconds "$seconds" '<=' 0.3
  [[ $PEERS != 1 ]] || report "spind / plain SQL" "$seconds / ${medians[0]}" '<=' 0.3
}

# within SECONDS MIB: judges the last measurement.
within() {
  report seconds "$seconds" '<=' "$1"
  report "private memory, MiB" "$peak_mib" '<=' "$2"
}

# whole_lattice DATA_SET SECONDS
whole_lattice() {
  use_shared_data paper-data/"$1"
  measure_spind spind "$as_text" spind.candidate_limit=2000000000
  within "$2" 2048
}
case_t2d_nary() { whole_lattice t2d 20; }
case_acnh_nary() { whole_lattice acnh 120; }

# Twice the tables take twice as long if the time is linear, and four times if it is quadratic.
many_tables() {
  local tables half found
  tables=$(calculate "int(2500 * ($SCALE < 1 ? $SCALE : 1))")
  use_wide "$1" "$tables"
  measure_spind "$tables tables" 0.9
  half=$seconds
  use_wide "$1" $((2 * tables))
  measure_spind "$((2 * tables)) tables" 0.9
  within 60 1024
  report "growth for twice the tables" "$seconds / $half"
  report "serial share" "$(sql -c "SELECT phase_seconds->>'serial' FROM spind_runs WHERE is_current") / $seconds" '<=' 0.17
  found=$(sql -c "SELECT count(*) FROM spind_fk_suggestions
                  WHERE dep_columns = ARRAY[ref_table || '_id']")
  report "share of id references suggested" "$found / (2 * $tables - 1)"
}
case_wide() { many_tables wide; }
case_wide_ints() { many_tables wide-integers; }

case_tiny() {
  use_wide wide 3
  measure_spind "spind, in a new connection" 0.9
  report milliseconds "1000 * $seconds" '<=' 50
  local workers
  workers=$(sql -c 'SELECT max(workers) FROM spind_runs')
  report workers "$workers" '<=' 0
}

# compare LABEL ARGUMENTS SETTING VALUE...: each value against the first.
compare() {
  local label=$1 arguments=$2 setting=$3 values=("${@:4}") value i
  for value in "${values[@]}"; do plan_spind "$label, $value" "$arguments" "$setting=$value"; done
  measure
  for ((i = 1; i < ${#values[@]}; i++)); do
    report "$label, $4 / ${values[i]}" "${medians[0]} / ${medians[i]}"
  done
}

case_copy() {
  local rows times=()
  for rows in 30000 300000; do
    use_database "copy_$rows" template0 sql --set=rows=$rows -f "$data/copied-table.sql"
    measure_spind "$rows rows" 0.9
    times+=("$seconds")
  done
  report "growth for ten times the rows" "${times[1]} / ${times[0]}" '<=' 12
}

# use_scaled FILE_NAME
use_scaled() { use_database "$1_$SCALE" template0 sql --set=scale="$SCALE" -f "$data/$1.sql"; }

case_large_parent() {
  use_scaled large-parent
  plan_spind unary "$unary, label => 'unary'"
  measure_spind "the plain call" 0.9
  report "plain / unary" "$seconds / ${medians[0]}"
  report "share of the parent's rows not sorted" "$(sql -c "
    SELECT (counters->>'filtered_rows')::float8 / (SELECT count(*) FROM events) FROM spind_runs
    WHERE is_current AND label = 'public'")" '>=' 0.9
}

case_early_stop() {
  use_tpch
  compare "unary, 0.9" "$unary" spind.early_stop off on
  compare "all arities, 0.9" "0.9, $all_arities" spind.early_stop off on
}

case_crowded() {
  use_scaled crowded-keys
  speed_up "crowded keys" "$unary"
}

case_vectors() {
  run_make -s build/kernels
  "$checkout/build/kernels"
}
