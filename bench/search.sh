#!/usr/bin/env bash
# usage: scripts/with-cluster.sh bench/search.sh [--mistakes] DIRECTORY [SEED]
# Indexes all DIRECTORY/corpus/NAME/data.sql.gz together.  Compares spind_joinable and spind_similar
# with exact answers, and asks spind_search for the sources of examples that are cut along the
# foreign_keys.tsv.  --mistakes lists the examples that it got wrong.  Fails if a target is missed.

source "$(dirname "$0")/../scripts/lib/common.sh"

mistakes=false
if [[ ${1:-} == --mistakes ]]; then
  mistakes=true
  shift
fi
[[ $# -ge 1 && $# -le 2 && -n ${SPIND_CLUSTER:-} ]] || usage
corpus=$1/corpus
seed=${2:-1}
[[ -d $corpus ]] || die "there is no $corpus"
[[ $seed =~ ^[0-9]{1,9}$ ]] || die "SEED must be a whole number, not \"$seed\""

export PGDATABASE=search_accuracy PGOPTIONS="-c client_min_messages=warning -c jit=off"
sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
for directory in "$corpus"/*/; do
  gzip -dc "$directory/data.sql.gz" | quietly sql || die "could not load $directory"
done
sql -c 'CREATE EXTENSION spind' -c ANALYZE

listed_keys() {
  for directory in "$corpus"/*/; do
    awk -v schema="$(basename "$directory")" 'NR > 1 { print schema "\t" $0 }' \
      "$directory/foreign_keys.tsv"
  done
}

here=$checkout/bench/search
report=$(listed_keys | sql --set=seed="$seed" --set=mistakes="$mistakes" -f "$here/setup.sql" \
  -f "$here/joinable.sql" -f "$here/similar.sql" -f "$here/examples.sql")
sql -d postgres -c "DROP DATABASE $PGDATABASE"
printf '%s\n' "$report"
[[ $report != *MISSED* ]]
