# shellcheck shell=bash
# The benchmark's case for search.  Every query runs in a new connection.

source "$(dirname "${BASH_SOURCE[0]}")/../lib/measure.sh"
source "$checkout/bench/lib/data.sh"

plan_query() { plan "$1" run_query "${SETTINGS:-}" "$2"; }

slowest() { printf '%s\n' "${medians[@]}" | sort -g | tail -n 1; }

time_index() {
  RUNS=1
  plan_query "first build" "SELECT tables_read FROM spind_index('public');"
  measure
  local first=$seconds
  # The change and the refresh share a session, whose counts of rows need no time to be reported.
  RUNS=$1
  plan_query "refresh after one table changed" "
    INSERT INTO orders1 SELECT max(id) + 1, 1, 'new', '2025-01-01', max(id) FROM orders1;
    SELECT tables_read FROM spind_index('public');"
  measure
  report "refresh / first build" "$seconds / $first" '<=' 0.05
}

time_joinable() {
  local columns
  for columns in 'orders2 party_id' 'orders2 status' 'orders2 total' 'parties2 id' 'parties2 name' \
    'lines2 order_id,item_id'; do
    plan_query "joinable, $columns" \
      "SELECT count(sql) FROM spind_joinable('${columns% *}', '{${columns#* }}');"
  done
  measure
  report "joinable, slowest, milliseconds" "1000 * $(slowest)" '<=' 200
}

# time_search COLUMN_OF_THE_EXAMPLES
time_search() {
  local place
  for place in 0 1 2; do
    plan_query "search, $1 keys, example $((place + 1))" "
      SELECT count(sql) FROM (SELECT $1 FROM examples.examples OFFSET $place LIMIT 1) e, spind_search($1);"
  done
  [[ $1 != named ]] || plan_query "search, values that all tables have" \
    "SELECT count(sql) FROM spind_search('{\"id\": 1, \"x\": [{\"id\": 2, \"y\": [{\"quantity\": 3}]}]}');"
  measure
  report "search, $1, slowest, seconds" "$(slowest)" '<=' 1
}

time_similar() {
  use_database skewed_columns template0 sql -f "$data/skewed-columns.sql"
  quietly sql -c "SELECT spind.spind_index('public')"
  plan "spind_similar, one process" run_query spind.max_workers=0 'SELECT count(*) FROM spind_similar(5);'
  plan "spind_similar, two" run_query spind.max_workers=1 'SELECT count(*) FROM spind_similar(5);'
  measure
  report "skewed columns, one process / two" "${medians[0]} / $seconds" '>=' 1.7
}

judge_search() {
  local sources score
  read -r sources score < <(sql -F ' ' -c "
    SELECT avg((first = ARRAY['parties' || family, 'orders' || family, 'lines' || family])::int), avg(total)
    FROM examples.examples,
         LATERAL (SELECT min(tables) FILTER (WHERE rank = 1), sum(score) FROM spind_search(renamed, 10)) AS s (first, total)")
  report "search, sources first" "$sources"
  report "search, sum of the ten scores" "$score"
}

case_search() {
  local tables
  time_similar
  tables=$(calculate "4 * int(2500 * ($SCALE < 1 ? $SCALE : 1))")
  use_database "lake_$tables" template0 \
    sql --set=tables="$tables" -f "$data/lake.sql" -f "$data/lake-examples.sql"
  time_index "$RUNS"
  time_joinable
  time_search renamed
  time_search named
  judge_search
  run_make -s build/greedy
  "$checkout/build/greedy" "$tables"
  RUNS=1
  plan_query "spind_similar(5)" 'SELECT count(*) FROM spind_similar(5);'
  plan_query "spind_domains" 'SELECT count(*) FROM spind_domains;'
  measure
}
