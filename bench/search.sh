#!/usr/bin/env bash
# usage: scripts/with-cluster.sh bench/search.sh [--mistakes] DIRECTORY [NAME...]
# Indexes and discovers each DIRECTORY/corpus/NAME/data.sql.gz, and those in wide-corpus, with weights
# of the ranking that were fitted without it.  Compares spind_search and spind_joinable with the
# foreign_keys.tsv beside it, and spind_similar with exact distances.  SEED draws other examples.
#   --mistakes  list the examples that it got wrong

source "$(dirname "$0")/accuracy/corpus.sh"

mistakes=false
if [[ ${1:-} == --mistakes ]]; then
  mistakes=true
  shift
fi
[[ $# -gt 0 && -n ${SPIND_CLUSTER:-} ]] || usage
seed=${SEED:-1}
[[ $seed =~ ^[0-9]{1,9}$ ]] || die "SEED must be a whole number, not \"$seed\""
databases=$(list_databases "$@")

export PGDATABASE=search_accuracy
export PGOPTIONS="-c client_min_messages=warning -c search_path=judge,public -c jit=off"
start_measuring
while IFS= read -r database; do
  rank_without "${database##*/}"
  load_database "$database" </dev/null
  sed 1d "$database/foreign_keys.tsv" |
    sql --set=name="${database##*/}" --set=seed="$seed" --set=mistakes="$mistakes" \
      --file="$checkout"/bench/search/{setup,examples,answers,joinable,similar}.sql
done <<<"$databases" | awk -F '|' '
  $1 != "figure" { print; next }
  !($2 in cases) { titles[++count] = $2 }
  { hits[$2] += $3; cases[$2] += $4 }
  END {
    for (i = 1; i <= count; ++i)
      printf "%-60s %.3f of %d\n", titles[i], hits[titles[i]] / cases[titles[i]], cases[titles[i]]
  }'
sql -d postgres -c "DROP DATABASE $PGDATABASE"
