# shellcheck shell=bash
# Holds the command's own work to the extension's, on the current database.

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

# same_both_ways DISCOVER_ARGUMENT...: starts from no stored results.
same_both_ways() {
  local state_option=() dir=$SPIND_CLUSTER/both_ways
  rm -rf "$dir" && mkdir "$dir"
  quietly sql -c 'DROP EXTENSION IF EXISTS spind CASCADE' -c 'CREATE EXTENSION spind SCHEMA public' ||
    return
  transcript "$@" | without_known_differences >"$dir/extension"
  state_option=(--state "$dir/own.state")
  transcript "$@" | without_known_differences >"$dir/command"
  [[ $(grep -m 1 '^status' "$dir/extension") == "status 0" ]] && grep -q 'notice: found [1-9]' "$dir/extension" || {
    head -n 5 "$dir/extension"
    return 1
  }
  diff "$dir/extension" "$dir/command" | head -n 20 | cut -c 1-500 | sed 's/^/# /'
}
