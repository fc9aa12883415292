#!/usr/bin/env bash
# A Django and a Rails application that ran without constraints must work as before with spind's.
# Each takes "install", which makes and fills its tables, or "scenario", which saves, deletes and loads
# fixtures.  That prints all rows after each step, and "refused STEP ERROR" where a constraint objects.

source "$(dirname "$0")/../../scripts/lib/cluster.sh"
source "$checkout/scripts/lib/checks.sh"

python=$(with_libraries python3 -c 'import django, psycopg2')
ruby=$(with_libraries ruby -e 'gem "activerecord"; gem "pg"')

django() { "$python" -B "$checkout/test/scripts/applications/django/app.py" "$1"; }
django_with_some_keys() { DECLARE_SOME_KEYS=1 django "$1"; }
rails() { "$ruby" "$checkout/test/scripts/applications/rails/app.rb" "$1"; }

# The scenario commits, since that is when deferred keys are checked.  So it gets a copy of the database.
scenario() {
  sql -d postgres -c 'DROP DATABASE IF EXISTS copy' -c "CREATE DATABASE copy TEMPLATE $PGDATABASE" &&
    PGDATABASE=copy "$app" scenario >"$1" 2>errors || ! cat errors
}

refused_steps() { awk '$1 == "refused" && /violates foreign key constraint/ { print $2 }' "$1" | xargs; }

# Newer releases of pg_dump write a random key.
schema() { pg_dump --schema-only | grep -Ev '^\\(un)?restrict '; }

valid_keys() {
  sql -c "SELECT attname FROM pg_constraint JOIN pg_attribute ON (attrelid, attnum) = (conrelid, conkey[1])
          WHERE contype = 'f' AND convalidated ORDER BY 1" | xargs
}

# run_for_each_key CALL: runs the steps that the call returns for each suggested id.
run_for_each_key() {
  local id
  for id in "${ids[@]}"; do quietly sql <<<"SELECT sql FROM $1 ORDER BY step \\gexec" -v id="$id" || return; done
}

all_keys='blog_id parent_id pinned_post_id post_id site_id'

works_without_plan() { scenario before && grep -q '^after' before && ! grep '^refused' before; }

export_adds_all_keys() {
  sql -c "SELECT spind_export('sql')" >keys.sql && quietly sql -f keys.sql && same "$all_keys" "$(valid_keys)"
}

works_as_before() { scenario after && diff before after | head -n 20; }

undo_restores_schema() { run_for_each_key 'spind_undo_sql(:id)' && schema | diff schema.sql -; }

immediate_keys_break() {
  run_for_each_key 'spind_ddl(:id, deferred => false)' && same "$all_keys" "$(valid_keys)" &&
    scenario immediate && same "$1" "$(refused_steps immediate)"
}

# try APPLICATION DECLARED_KEYS STEPS_THAT_IMMEDIATE_KEYS_BREAK
try() {
  app=$1
  export PGDATABASE=$app
  sql -d postgres -c "CREATE DATABASE $app"
  sql -U postgres -c 'CREATE EXTENSION spind'
  "$app" install
  check "$app: declares ${2:-no keys}" same "$2" "$(valid_keys)"
  check "$app: the scenario runs" works_without_plan
  quietly sql -c "SELECT FROM spind_discover('public')"
  quietly sql -c "SELECT spind_accept(id) FROM spind_fk_suggestions WHERE confidence = 'medium'"
  mapfile -t ids < <(sql -c "SELECT id FROM spind_fk_suggestions WHERE confidence <> 'low' ORDER BY id")
  schema >schema.sql
  # The control gets a database of its own, so that it does not depend on the undo.
  sql -d postgres -c "CREATE DATABASE ${app}_control TEMPLATE $app"
  check "$app: the export adds every missing key, as valid" export_adds_all_keys
  check "$app: the scenario then gives the same rows" works_as_before
  check "$app: undo restores the schema" undo_restores_schema
  PGDATABASE=${app}_control
  check "$app: keys that are not deferred would break $3" immediate_keys_break "$3"
}

use_throwaway_cluster
cd "$scratch"
sql -c 'CREATE ROLE developer LOGIN CREATEDB'
export PGUSER=developer PGOPTIONS='-c client_min_messages=warning'
try django '' 'delete_cycle delete_site load_fixtures'
try django_with_some_keys 'post_id site_id' 'delete_cycle delete_site load_fixtures'
try rails '' 'delete_cycle delete_site load_fixtures'
finish_checks
