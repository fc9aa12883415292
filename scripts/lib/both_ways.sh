# shellcheck shell=bash
# Holds the command's own work to the extension's, or to its work on another server, on the current
# database.

source "$(dirname "${BASH_SOURCE[0]}")/checks.sh"

# Runs the command, and shows what it says and its exit status in one stream.
transcribed() {
  local status=0
  echo "\$ spind $*"
  spind "$@" "${state_option[@]}" 2>&1 || status=$?
  echo "status $status"
}

# transcript DISCOVER_ARGUMENT...
transcript() {
  local format id
  transcribed discover --format=json "$@"
  transcribed list dependencies --format=csv
  transcribed list skipped --format=csv
  transcribed list unresolved --format=csv
  [[ " $* " != *" --"@(compare|nulls|duplicates)=* ]] || return 0
  for format in sql json dbt dbml; do transcribed export "$format"; done
  # It has every plan.
  transcribed report | sed 's/,"\|\\n/\n/g'
  for id in $(spind suggest --format=csv "${state_option[@]}" 2>/dev/null |
    awk -F, 'NR > 1 && /^[0-9]+,/ && (/needs_cleanup|monitor_only/ ? ++odd <= 3 : ++plain <= 1) { print $1 }'); do
    transcribed explain "$id"
    transcribed orphans "$id"
    transcribed fix "$id" set_null
    transcribed accept "$id"
  done
  transcribed check --format=csv
  transcribed export decisions
}

# Only the extension can count again from within a script, and has a function that makes a jsonb.
without_known_differences() {
  perl -0777 -pe '
    s/^[- ]*BEGIN\n[- ]+PERFORM \S+spind_recount\(.*?\n[- ]+END;\n//msg;
    s/^\n-- .*spind recount \d+.*\n(?=status)//mg;
    s/\d{4}-\d\d-\d\dT[\d:.]+\+00:00|written_at":\d+/TIME/g;
    s/Changes no row, and counts again/Changes no row/g;
    s/^spind: notice: .*\.state.*\n//mg;
    s/\w+\.spind_as_jsonb\((.*?)\)(?=(?: -> |, \Q'\''\Estrict))/jsonb($1)/g;
    s/pg_catalog\.substring\((.*?)::pg_catalog\.text COLLATE .*?::pg_catalog\.jsonb/jsonb($1)/g'
}

# The OIDs differ, and PostgreSQL 13 takes a detour from a float to a numeric.
without_servers_differences() {
  perl -pe '
    s/^database_id.*/OID/;
    s/relations \d+ and \d+/OIDS/;
    s/,\d{5,}(?=,"?\{[\d,]*\})/,OID/g;
    s/,\d{5,}$/,OID/ if /^\$ spind list skipped/ .. /^status/;
    s/CASE WHEN (\S+)::text ~ .Inf. THEN \1::text ELSE (\S+) END/$2/g;
    s/replace\((\S+), .Infinity., .1e131071.\)/$1/g'
}

# The first must show a discovery that found something.
same_transcripts() {
  if [[ $(grep -m 1 '^status' "$1") != "status 0" ]] || ! grep -q 'notice: found [1-9]' "$1"; then
    head -n 5 "$1"
    return 1
  fi
  diff "$1" "$2" | head -n 20 | cut -c 1-500 | sed 's/^/# /'
}

# same_both_ways DISCOVER_ARGUMENT...: starts from no stored results.
same_both_ways() {
  local state_option=() dir=$SPIND_CLUSTER/both_ways
  rm -rf "$dir" && mkdir "$dir"
  quietly sql -c 'DROP EXTENSION IF EXISTS spind CASCADE' -c 'CREATE EXTENSION spind SCHEMA public' ||
    return
  transcript "$@" | without_known_differences >"$dir/extension"
  state_option=(--state "$dir/own.state")
  transcript "$@" | without_known_differences >"$dir/command"
  same_transcripts "$dir/extension" "$dir/command"
}

# same_on_both_servers DISCOVER_ARGUMENT...: copies the database to the server at $OTHER_PGHOST.
same_on_both_servers() {
  local state_option dir=$SPIND_CLUSTER/both_ways side=0 host
  rm -rf "$dir" && mkdir "$dir"
  quietly sql <<'SQL' || return
SELECT 'CREATE ROLE regress_only_reads LOGIN' WHERE to_regrole('regress_only_reads') IS NULL \gexec
SELECT format('GRANT USAGE ON SCHEMA %1$I TO regress_only_reads;
               GRANT SELECT ON ALL TABLES IN SCHEMA %1$I TO regress_only_reads', nspname)
FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$' \gexec
SQL
  # Some of the roles are there already.
  pg_dumpall --roles-only | psql -X -h "$OTHER_PGHOST" -d postgres &>/dev/null
  pg_dump --create --clean --if-exists >"$dir/dump" || return
  for host in "$PGHOST" "$OTHER_PGHOST"; do
    # Both start from the dump, as a plan tells of the statistics.
    quietly sql -h "$host" -d postgres -f "$dir/dump" || return
    state_option=(--state "$dir/$((++side)).state")
    PGHOST=$host PGUSER=regress_only_reads transcript "$@" | without_known_differences |
      without_servers_differences >"$dir/$side"
  done
  same_transcripts "$dir/1" "$dir/2"
}
