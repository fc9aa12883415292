#!/usr/bin/env bash
# usage: scripts/with-cluster.sh bench/search.sh [--mistakes] DIRECTORY [NAME...]
# Indexes and discovers each DIRECTORY/corpus/NAME/data.sql.gz, and those in wide-corpus, with weights
# of the ranking that were fitted without it.  Compares spind_search and spind_joinable with the
# foreign_keys.tsv beside it, and spind_similar with exact distances.  SEED draws other examples.
#   --mistakes  list the examples that it got wrong
# It fails if a target is missed.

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
  BEGIN {
    targets["spind_search, nested: has the right tables"] = 0.95
    targets["spind_search, nested: yields the example"] = 0.85
    targets["spind_joinable of a reference: its parent is first"] = 0.9
    targets["spind_similar: recall at 10"] = 0.9
  }
  $1 != "figure" { print; next }
  !($2 in cases) { titles[++count] = $2 }
  { hits[$2] += $3; cases[$2] += $4 }
  END {
    for (i = 1; i <= count; ++i) {
      title = titles[i]
      share = hits[title] / cases[title]
      printf "%-60s %.3f of %d", title, share, cases[title]
      if (title in targets) {
        missed += share < targets[title]
        printf "  target %s: %s", targets[title], share < targets[title] ? "MISSED" : "met"
      }
      print ""
    }
    exit (missed > 0)
  }'
sql -d postgres -c "DROP DATABASE $PGDATABASE"
