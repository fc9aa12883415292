#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/shared/both_ways.sh DIRECTORY [DUMP...]
# The command must print the same with the extension and without it, for the field cases in
# DIRECTORY/cases and for the data sets DIRECTORY/corpus/NAME/data.sql.gz, or else these.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$checkout/scripts/lib/both_ways.sh"

[[ $# -gt 0 && -n ${SPIND_CLUSTER:-} ]] || usage
inputs=("${@:2}")
((${#inputs[@]} > 0)) || inputs=("$1"/cases/*.sql "$1"/corpus/*/data.sql.gz)
export PGDATABASE=both_ways

for input in "${inputs[@]}"; do
  quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
  if [[ $input == *.gz ]]; then
    schema=$(basename "$(dirname "$input")")
    gzip -dc "$input" | quietly sql
  else
    schema=$(basename "$input" .sql)
    quietly sql -c "CREATE SCHEMA $schema" -c "SET search_path = $schema" -f "$input"
  fi
  check "$schema" same_both_ways "$schema"
done
sql -d postgres -c "DROP DATABASE $PGDATABASE"
finish_checks
