#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/shared/both_ways.sh DIRECTORY [DUMP...]
# The command must print the same with the extension and without it, for the field cases in
# DIRECTORY/cases and for the data sets DIRECTORY/corpus/NAME/data.sql.gz, or else these.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$checkout/scripts/lib/both_ways.sh"

[[ $# -gt 0 && -n ${SPIND_CLUSTER:-} ]] || usage
export PGDATABASE=both_ways

new_database() {
  quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
}

dumps=("${@:2}")
if ((${#dumps[@]} == 0)); then
  dumps=("$1"/corpus/*/data.sql.gz)
  schemas=()
  new_database
  for file in "$1"/cases/*.sql; do
    schemas+=("$(basename "$file" .sql)")
    quietly sql -c "CREATE SCHEMA \"${schemas[-1]}\"" -c "SET search_path = \"${schemas[-1]}\"" -f "$file"
  done
  check "the field cases" same_both_ways "${schemas[@]}"
fi
for dump in "${dumps[@]}"; do
  schema=$(basename "$(dirname "$dump")")
  new_database
  gzip -dc "$dump" | quietly sql
  check "$schema" same_both_ways "$schema"
done
sql -d postgres -c "DROP DATABASE $PGDATABASE"
finish_checks
