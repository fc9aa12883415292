# shellcheck shell=bash disable=SC2154
# pg_upgrade, for scripts/test-upgrade.sh.

# move_cluster PG_CONFIG DIRECTORY
# Moves the data to a second private cluster, which then takes the place of the first.
move_cluster() {
  local newer=$2 dir
  cluster_stop "$scratch"
  export PG_CONFIG=$1
  mkdir -m 755 "$newer"
  cluster_create "$newer"
  cluster_install "$newer"
  # The clusters must agree on checksums, which are on by default from version 18.
  for dir in "$scratch" "$newer"; do
    as_server_user "$(<"$dir/bindir")/pg_checksums" --disable --no-sync "$dir/server/data" &>/dev/null || :
  done
  (cd "$newer/server" && quietly as_server_user "$(<"$newer/bindir")/pg_upgrade" --no-sync --username=postgres \
    --old-bindir="$(<"$scratch/bindir")" --old-datadir="$scratch/server/data" --new-datadir=data) ||
    die "pg_upgrade failed: $(grep -rhA 6 'error:' "$newer/server/data/pg_upgrade_output.d")"
  cluster_start "$newer"
  cluster_enter "$newer"
}

# Takes the arguments of move_cluster.
test_pg_upgrade() {
  local role
  # A role that is gone must not stop pg_upgrade.
  sql -d app -c 'CREATE ROLE leaver' -c 'SET client_min_messages = error' \
    -c "SET ROLE leaver; SELECT FROM spind_discover('{public}'::text[]); RESET ROLE; DROP ROLE leaver" >/dev/null
  for role in postgres keeper clerk; do ask app dumped "$role" >"$scratch/$role"; done
  ask app stored >"$scratch/stored"
  move_cluster "$@"
  check "pg_upgrade to $(server_major) keeps all that is stored" prints "$scratch/stored" ask app stored
  for role in keeper clerk; do
    check "and what $role sees" prints "$scratch/$role" ask app dumped "$role"
  done
  install_as_dba newer
  ask newer objects >"$scratch/objects"
  check "the objects are those of a fresh install" prints "$scratch/objects" ask app objects
  ask newer behaviour >"$scratch/behaviour"
  check "and behave as they do" prints "$scratch/behaviour" ask app behaviour
  check "a plan keeps ON DELETE CASCADE" grep -Pzq 'children ADD .*\n.* ON DELETE CASCADE' "$scratch/actual"
  check "another role's view is refused" grep -q "would run its owner's code" "$scratch/actual"
  check "the next run finds the same" answers app "SET ROLE keeper;
    SELECT count(*) > 0 FROM spind_discover(tables => '{app.posts, app.likes}', search => 'all', label => 'few');
    SELECT orphans_before, change FROM spind_history WHERE label = 'few' AND is_latest" $'t\n0|'
  check "the search index reads all tables again" \
    answers app "SELECT tables_read, tables_unchanged FROM spind_index('app')" '8|0'
}
