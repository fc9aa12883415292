#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/scripts/both_ways.sh [REGRESSION_TEST|FILE...]
# The command must print the same with the extension and without it.  The data are what the
# regression tests on types, documents, conditions and joins leave behind.
# With OTHER_PGHOST, a second private cluster, it must instead print the same on both servers.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$checkout/scripts/lib/both_ways.sh"

[[ -n ${SPIND_CLUSTER:-} ]] || usage
(($# > 0)) || set -- discover_types discover_collations discover_scope callers_settings nested_odd \
  nested_oracle messy unlike_types workload
export PGDATABASE=both_ways
compare=same_both_ways
[[ -z ${OTHER_PGHOST:-} ]] || compare=same_on_both_servers

# Each value of the type cases also becomes the element of an array, and a member of a document.
add_containers() {
  sql <<'SQL'
SELECT format('CREATE TABLE types_tried.%I AS SELECT %s FROM %s', 'in ' || relname,
              string_agg(format('ARRAY[%1$I, NULL] AS %1$I, to_json(%1$I) AS "json %1$s"', attname), ', '), c.oid::regclass)
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
WHERE relnamespace = 'types_tried'::regnamespace AND attnum > 0 AND typcategory <> 'A' GROUP BY c.oid, relname \gexec
SQL
}

for name; do
  quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
  [[ -n ${OTHER_PGHOST:-} ]] || sql -c 'CREATE EXTENSION spind'
  [[ $name == *.sql ]] && file=$name || file=$checkout/sql/$name.sql
  # Some of the statements are meant to fail.
  grep -v '^DROP \(SCHEMA\|EXTENSION\|ROLE\|TABLE words\)' "$file" | psql -X &>/dev/null
  mapfile -t schemas < <(sql -c "SELECT nspname FROM pg_namespace
                                 WHERE nspname !~ '^pg_|^information_schema$|^spind_internal$'")
  options=(--nested --set=spind.min_parallel_values=0 "${schemas[@]}")
  if [[ $name == discover_types ]]; then
    add_containers
    options+=(--search=all --max-arity=1 --nulls=subset)
  elif [[ $name == @(discover_scope|callers_settings) ]]; then
    mapfile -t options < <(sql -c "SELECT '--table=' || oid::regclass FROM pg_class WHERE oid >= 16384
                                   AND relkind IN ('r', 'p', 'v', 'm', 'f') AND oid::regclass::text !~ '^spind|^scope_'")
  fi
  export PGOPTIONS='-c TimeZone=Asia/Kolkata -c DateStyle=German -c extra_float_digits=-3
    -c bytea_output=escape -c search_path=session,public'
  check "$name" "$compare" "${options[@]}"
  [[ $name != @(discover_types|callers_settings|nested*) ]] ||
    check "$name, as text" "$compare" "${options[@]}" --compare=text --max-arity=1
  unset PGOPTIONS
done
sql -d postgres -c "DROP DATABASE $PGDATABASE" \
  -f - <<<"SELECT 'DROP ROLE ' || oid::regrole FROM pg_roles WHERE rolname ~ '^regress_' \gexec"
finish_checks
