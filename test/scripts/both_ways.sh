#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/scripts/both_ways.sh [REGRESSION_TEST...]
# The command must print the same with the extension and without it.  The data are what the
# regression tests on types, documents, conditions and joins leave behind.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$checkout/scripts/lib/both_ways.sh"

[[ -n ${SPIND_CLUSTER:-} ]] || usage
(($# > 0)) || set -- discover_types discover_collations discover_scope nested_odd nested_oracle \
  conditions unlike_types workload
export PGDATABASE=both_ways

for name; do
  quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
  sql -c 'CREATE EXTENSION spind'
  # Some of the statements are meant to fail.
  grep -v '^DROP \(SCHEMA\|EXTENSION\)' "$checkout/sql/$name.sql" | psql -X &>/dev/null
  mapfile -t schemas < <(sql -c "SELECT nspname FROM pg_namespace
                                 WHERE nspname !~ '^pg_|^information_schema$|^spind_internal$'")
  check "$name" same_both_ways --nested --set=spind.min_parallel_values=0 "${schemas[@]}"
  [[ $name != @(discover_types|nested*) ]] ||
    check "$name, as text" same_both_ways --nested --compare=text --max-arity=1 "${schemas[@]}"
done
sql -d postgres -c "DROP DATABASE $PGDATABASE"
finish_checks
