#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/shared/citus.sh DIRECTORY [DATA_SET...]
# Compares runs on Citus with runs on one server, row for row, where Citus is installed.
# Data sets are DIRECTORY/corpus/NAME/data.sql.gz; chinook and mondial by default.

source "$(dirname "$0")/../../scripts/lib/citus.sh"
source "$checkout/scripts/lib/checks.sh"

[[ $# -gt 0 && -n ${SPIND_CLUSTER:-} ]] || usage
shared=$1
shift
(($# > 0)) || set -- chinook mondial
if ! has_citus; then
  say "skipped: Citus is not installed"
  exit
fi

rows_of() { PGOPTIONS='-c client_min_messages=warning' sql -c "SELECT * FROM spind.spind_discover($1)"; }

gives_the_same() {
  local alone distributed
  alone=$(rows_of "$1") && distributed=$(on_citus coordinator rows_of "$1") && [[ -n $alone ]] &&
    diff <(printf '%s\n' "$alone") <(printf '%s\n' "$distributed") | head -n 10
}

citus_start
for name; do
  export PGDATABASE=citus_$name
  quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
  gzip -dc "$shared/corpus/$name/data.sql.gz" | quietly sql
  sql -c 'CREATE SCHEMA spind' -c 'CREATE EXTENSION spind SCHEMA spind'
  citus_copy "$name" "CASE place % 6 WHEN 0 THEN 'local' WHEN 3 THEN 'reference' ELSE 'distributed' END"
  for arguments in "0.9" "1.0, search => 'all', compare => 'text', include_empty => true" \
    "0.8, search => 'keys', nulls => 'constant'" "0.9, nulls => 'subset', duplicates => 'unaware'" \
    "0.7, max_arity => 2, nulls => 'unique'"; do
    check "$name, $arguments" gives_the_same "'$name', $arguments"
  done
done
finish_checks
