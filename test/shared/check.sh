#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/shared/check.sh DIRECTORY [DATA_SET...]
# Compares spind with the brute-force answers in DIRECTORY/expected, row for row, and with the
# counts that the SPIND paper prints.  Data sets are DIRECTORY/{corpus,paper-data}/NAME/data.sql.gz.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$checkout/scripts/lib/checks.sh"

[[ $# -gt 0 && -n ${SPIND_CLUSTER:-} ]] || usage
shared=$1
shift
wanted=" $* "
[[ -f $shared/expected/INDEX.tsv ]] || die "there is no $shared/expected/INDEX.tsv"

declare -A settings=(
  [alone]="-c spind.max_workers=0"
  [workers]="-c spind.max_workers=3 -c spind.min_parallel_values=0"
  [spilling]="-c spind.work_mem=1MB -c spind.chunk_rows=256 -c spind.merge_fan_in=3"
)
# What spind_runs must show, lest a configuration pass without taking the path that it is for.
# Up to three chunks of 256 rows are merged in one pass.
declare -A proof=(
  [alone]="workers = 0"
  [workers]="workers > 0"
  [spilling]="(counters->>'merge_passes')::int > 1 OR rows_read <= 3 * 256"
)
declare -A loaded=()

# Loads a data set into a database of its own, once, and connects to it.  Fails if it is not wanted.
use_data_set() {
  [[ $wanted == "  " || $wanted == *" $1 "* ]] || return 1
  local dump=$shared/corpus/$1/data.sql.gz
  [[ -f $dump ]] || dump=$shared/paper-data/$1/data.sql.gz
  export PGDATABASE=shared_$1
  [[ -z ${loaded[$1]:-} ]] || return 0
  { quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE" &&
    gzip -dc "$dump" | quietly sql && sql -c 'CREATE EXTENSION spind'; } ||
    die "could not load $dump"
  loaded[$1]=yes
}

# query OPTIONS SQL
query() {
  PGOPTIONS="-c client_min_messages=warning -c statement_timeout=120s $1" sql -F $'\t' -c "$2"
}

newest_run() { query "" "SELECT $1 FROM spind_runs ORDER BY run_id DESC LIMIT 1"; }

# reproduces FILE CALL CONFIGURATION
reproduces() {
  local found
  found=$(query "${settings[$3]}" "
    SELECT dep_table, array_to_string(dep_columns, ','), ref_table,
           array_to_string(ref_columns, ','), total, violations FROM $2") || return
  diff <(gzip -dc "$shared/expected/$1" | LC_ALL=C sort) <(LC_ALL=C sort <<<"$found") |
    awk '/^[<>]/ && ++n <= 10 { print "#", (/^</ ? "missing:" : "extra:  "), substr($0, 3) }
         END { if (n) print "#", n, "rows differ" }' || return
  [[ $(newest_run "${proof[$3]}") == t ]] || {
    echo "# the run does not show ${proof[$3]}: $(newest_run 'workers, counters')"
    return 1
  }
}

counts_like_the_paper() {
  same "$2" "$(query "" "SELECT count(*) FROM spind_discover('$1', 1.0, max_arity => 1,
    search => 'all', compare => 'text', include_empty => true, store => false)")"
}

is_complete() {
  query "" "SELECT count(*) FROM spind_discover('$1', 0.9)" >/dev/null &&
    same t "$(newest_run 'complete_arity IS NULL')"
}

while IFS=$'\t' read -r -u 3 file _ call; do
  use_data_set "${file%%-*}" || continue
  for configuration in alone workers spilling; do
    check "${file%.tsv.gz}, $configuration" reproduces "$file" "$call" "$configuration"
  done
done 3< <(tail -n +2 "$shared/expected/INDEX.tsv")

for entry in cars:281 acnh:8686 t2d:362604; do
  use_data_set "${entry%:*}" || continue
  check "${entry%:*} has ${entry#*:} with empty columns" \
    counts_like_the_paper "${entry%:*}" "${entry#*:}"
done

for name in chinook northwind pagila mondial; do
  use_data_set "$name" || continue
  check "the plain call is complete on $name" is_complete "$name"
done

((checks_passed + ${#checks_failed[@]} > 0)) || die "no check uses the data sets$wanted"
finish_checks
