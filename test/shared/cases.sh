#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/shared/cases.sh DIRECTORY [CASE...]
# Loads each DIRECTORY/cases/CASE.sql into an empty schema, and checks its lines "-- want:" and
# "-- never:" against the high and medium suggestions of a default run.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$checkout/scripts/lib/checks.sh"

[[ $# -gt 0 && -n ${SPIND_CLUSTER:-} ]] || usage
cases=$1/cases
shift
files=("$cases"/*.sql)
if (($# > 0)); then
  files=()
  for name; do files+=("$cases/${name%.sql}.sql"); done
fi
export PGOPTIONS="-c client_min_messages=warning" PGDATABASE=cases
quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
sql -c "CREATE EXTENSION spind"

# suggestions FILE SCHEMA...
# Prints lines as the cases spell them, with the parent's schema if it is not the child's.
suggestions() {
  local file=$1 schema
  shift
  for schema; do
    quietly sql -c "CREATE SCHEMA \"$schema\"" -c "SET search_path = \"$schema\"" -f "$file" || return
  done
  sql --set=schemas="$*" <<'SQL'
SELECT count(*) FROM spind_discover(string_to_array(:'schemas', ' ')) \gset
SELECT format('%s(%s) -> %s(%s) status=%s', dep_table, array_to_string(dep_columns, ','),
              concat_ws('.', nullif(ref_schema, dep_schema), ref_table),
              array_to_string(ref_columns, ','), status)
FROM spind_fk_suggestions
WHERE dep_schema = ANY (string_to_array(:'schemas', ' ')) AND confidence <> 'low';
SQL
}

# Prints what is wrong.  A case about several schemas says in words which they are.
faults_of() {
  local file=$1 found kind line schemas
  read -ra schemas < <(sed -n "s/^-- check:.*spind_discover(ARRAY\[\([^]]*\)\].*/\1/p" "$file" | tr "'," '  ') ||
    schemas=("$(basename "$file" .sql)")
  found=$(suggestions "$file" "${schemas[@]}") || echo "the run failed"
  grep -- '-> [^(]*\.' <<<"$found" | sed 's/^/leaves its schema: /'
  while read -r kind line; do
    if awk -v line="$line " 'index($0 " ", line) == 1 { seen = 1 } END { exit !seen }' <<<"$found"; then
      [[ $kind == want ]] || echo "suggested: $line"
    else
      [[ $kind == never ]] || echo "missing: $line"
    fi
  done < <(sed -n 's/^-- \(want\|never\): */\1 /p' "$file")
}

for file in "${files[@]}"; do
  [[ -f $file ]] || die "there is no $file"
  name=$(basename "$file" .sql)
  check "$name" same "" "$(faults_of "$file")"
done
sql -d postgres -c "DROP DATABASE $PGDATABASE"
finish_checks
