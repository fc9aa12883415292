#!/usr/bin/env bash
# usage: scripts/with-cluster.sh bench/accuracy.sh [--mistakes] DIRECTORY [NAME...]
# Scores the suggestions for each DIRECTORY/corpus/NAME/data.sql.gz against the foreign_keys.tsv
# beside it: as it is, with meaningless names, with orphans, and with its keys dropped.
# --mistakes lists the wrong and the missed ones.  Without NAMEs, it fails if a target is missed.

source "$(dirname "$0")/../scripts/lib/common.sh"
source "$checkout/scripts/lib/checks.sh"

mistakes=false
if [[ ${1:-} == --mistakes ]]; then
  mistakes=true
  shift
fi
[[ $# -gt 0 && -n ${SPIND_CLUSTER:-} ]] || usage
corpus=$1/corpus
shift
names=("$@")
if (($# == 0)); then
  for directory in "$corpus"/*/; do names+=("$(basename "$directory")"); done
fi
for name in "${names[@]}"; do
  [[ -f $corpus/$name/data.sql.gz && -f $corpus/$name/foreign_keys.tsv ]] ||
    die "$corpus/$name lacks data.sql.gz or foreign_keys.tsv"
done

export PGDATABASE=accuracy PGOPTIONS="-c client_min_messages=warning"
here=$checkout/bench/accuracy

# Prints one line of counts per variant.
measure() {
  sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
  gzip -dc "$corpus/$1/data.sql.gz" | quietly sql || die "could not load $1"
  sql -F $'\t' --set=name="$1" --set=mistakes="$mistakes" \
    -f "$here/setup.sql" -f "$here/variants.sql" <"$corpus/$1/foreign_keys.tsv"
}

counts=$(
  set -e
  for name in "${names[@]}"; do measure "$name"; done
)
sql -d postgres -c "DROP DATABASE $PGDATABASE"
awk -F '\t' -v judge=$(($# == 0)) -f "$here/report.awk" <<<"$counts"
