# shellcheck shell=bash disable=SC2154
# ALTER EXTENSION spind UPDATE, and the release's dumps, for scripts/test-upgrade.sh.

# run_jobs COUNT: the job is due at a restart, and has then succeeded so many times.
run_jobs() {
  cluster_stop "$scratch"
  cluster_start "$scratch"
  cluster_enter "$scratch"
  eventually answers app "SELECT count(*) FROM cron.job_run_details WHERE status = 'succeeded'" "$1"
}

# The subscriber has no spind, so it subscribes before the publication takes in spind's tables.
publish() {
  new_database subscriber
  sql -d subscriber -c 'CREATE SCHEMA app CREATE TABLE events (id int)'
  sql -d "$1" -c 'CREATE TABLE app.events (id int)' -c 'CREATE PUBLICATION everything FOR TABLE app.events' \
    -c "SELECT FROM pg_create_logical_replication_slot('everything', 'pgoutput')"
  sql -d subscriber -c "CREATE SUBSCRIPTION everything CONNECTION 'host=$PGHOST user=postgres dbname=$1'
                        PUBLICATION everything WITH (create_slot = false, copy_data = false)"
  sql -d "$1" -c 'DROP PUBLICATION everything; CREATE PUBLICATION everything FOR ALL TABLES'
}

decisions() { sql -d "$1" -c 'SELECT * FROM spind_decisions ORDER BY id, decided_by'; }
own_views() { sql -d app -c 'SELECT * FROM own_suggestions, own_runs ORDER BY 1, 2, 3'; }

# restores DATABASE ROLE [OPTION...]
# That release dumps a condition or a path as a digest, which the next run recognises.
restores() {
  quietly pg_restore --exit-on-error -d "$1" -U "$2" "${@:3}" "$scratch/release.dump" &&
    answers "$1" 'SELECT count(*) FROM spind_decisions' "$(wc -l <"$scratch/decisions")" &&
    answers "$1" "SET ROLE keeper; SELECT count(*) > 0 FROM spind_discover('app', nested => true)" t &&
    prints "$scratch/decisions" decisions "$1"
}

test_release_dump() {
  new_database restored
  check "a dump of 0.1.0 restores" restores restored postgres
  new_database data_only
  pg_restore -d data_only --schema-only "$scratch/release.dump"
  check "also with --disable-triggers" restores data_only postgres --data-only --disable-triggers
  # Only a superuser can restore the comment that the release put on the extension.
  new_database by_owner
  sql -d by_owner -c 'CREATE EXTENSION spind'
  check "also by a plain owner" restores by_owner keeper --no-comments
}

test_update() {
  local role database query
  sql -d app -c 'CREATE EXTENSION pg_cron' -c "SELECT FROM spind_schedule('@reboot', 'app')" >/dev/null
  run_jobs 1
  sql -d app -c "SELECT FROM spind_index('app')" >/dev/null
  for role in postgres keeper; do ask app stored "$role" >"$scratch/$role"; done
  own_views >"$scratch/own_views"
  new_database published
  sql -d published -c 'CREATE EXTENSION spind'
  ask published store >/dev/null
  decisions published >"$scratch/decisions"
  pg_dump --format=custom --file="$scratch/release.dump" published
  ask published soft_delete >/dev/null
  sql -d published -c 'ALTER SCHEMA public RENAME TO "Far Away"' \
    -c 'ALTER DATABASE published SET search_path = "Far Away"'
  publish published

  cluster_install "$scratch"
  for query in "SELECT spind_discover('app')" 'TABLE spind_fk_suggestions' 'SELECT spind_check()'; do
    check "before the update, $query says what to run" \
      fails_with 'run ALTER EXTENSION spind UPDATE' sql -d app -c "$query"
  done
  check "and a dump can be taken" pg_dump --file=/dev/null app
  check "a view on an internal table stops the update" fails_with 'nosy depends on' \
    sql -d app -c 'CREATE VIEW nosy AS TABLE spind_evidence; ALTER EXTENSION spind UPDATE'
  for database in app published; do quietly sql -d "$database" -c 'ALTER EXTENSION spind UPDATE'; done

  for role in postgres keeper; do
    check "the update keeps all that $role saw" prints "$scratch/$role" ask app stored "$role"
  done
  check "and a user's views" prints "$scratch/own_views" own_views
  check "and the decisions in a renamed schema" prints "$scratch/decisions" decisions published
  check "what the release did not count is null" answers published \
    "SELECT orphan_rows, deleted_orphan_rows FROM spind_fk_suggestions WHERE label = 'bin'" '0|'
  install_as_dba fresh
  ask fresh objects >"$scratch/objects"
  check "the objects are those of a fresh install" prints "$scratch/objects" ask app objects
  check "the search index is still current" \
    answers app "SELECT tables_read, tables_unchanged FROM spind_index('app')" '0|8'

  sql -d published -c 'INSERT INTO app.events VALUES (1)'
  check "a subscriber without spind goes on" eventually answers subscriber 'TABLE app.events' 1
  quietly sql -d subscriber -c 'DROP SUBSCRIPTION everything'

  sql -d app -c 'INSERT INTO app.orders (id, customer_id) VALUES (2, 7)'
  check "the job no longer names the user's schema" \
    answers app "SELECT command ~ '^SELECT spind_internal' FROM cron.job" t
  check "it still runs" run_jobs 2
  check "and continues the history" answers app \
    "SELECT id, orphans_before, orphans_now, change FROM spind_changes WHERE label = 'app nightly'" \
    "$(sql -d app -c "SELECT id FROM spind_decisions WHERE note = 'chance' AND dep_columns = '{customer_id}'")|7|8|more_orphans"
  sql -d app -c 'DROP EXTENSION pg_cron'
}
