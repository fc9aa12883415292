# shellcheck shell=bash
# A Citus coordinator and two workers, inside the private cluster's directory and with its binaries.

source "$(dirname "${BASH_SOURCE[0]}")/cluster.sh"

citus_servers=(coordinator worker1 worker2)

has_citus() { [[ -f $SPIND_CLUSTER/root$("$PG_CONFIG" --sharedir)/extension/citus.control ]]; }

citus_dir() { printf '%s\n' "$SPIND_CLUSTER/server/$1"; }

# on_citus SERVER COMMAND...
on_citus() { PGHOST=$(citus_dir "$1") "${@:2}"; }

citus_ctl() { (cd / && LC_ALL=C as_server_user pg_ctl --silent --pgdata="$(citus_dir "$1")" "${@:2}"); }

citus_stop() {
  local server
  for server in "${citus_servers[@]}"; do citus_ctl "$server" stop 2>/dev/null || :; done
}

# Starts the servers until the calling shell ends.  Their data last as long as the cluster's.
citus_start() {
  local server dir
  trap citus_stop EXIT
  for server in "${citus_servers[@]}"; do
    dir=$(citus_dir "$server")
    if [[ ! -d $dir ]]; then
      (cd / && quietly as_server_user env LC_ALL=C initdb "$dir" --username=postgres --auth=trust \
        --encoding=UTF8 --no-locale --no-sync)
      cat >>"$dir/postgresql.conf" <<CONF
listen_addresses = ''
unix_socket_directories = '"$dir"'
fsync = off
full_page_writes = off
max_wal_size = 1GB
shared_preload_libraries = citus
citus.node_conninfo = 'sslmode=prefer'
CONF
    fi
    citus_ctl "$server" start --log="$dir/log" </dev/null
  done
}

# citus_copy SCHEMA LAYOUT: gives Citus a copy of a schema of the current database, once, and the
# extension as just built.  LAYOUT is an expression over a table's "rows" and its "place" by name,
# which says 'local', 'reference' or 'distributed'.
citus_copy() {
  local server copied="SELECT FROM pg_database WHERE datname = '$PGDATABASE'
                       AND shobj_description(oid, 'pg_database') = 'copied'"
  if [[ $(on_citus coordinator sql -d postgres -c "SELECT EXISTS ($copied)") == f ]]; then
    say "  (distributing $PGDATABASE)"
    for server in "${citus_servers[@]}"; do
      quietly on_citus "$server" sql -d postgres -c "DROP DATABASE IF EXISTS \"$PGDATABASE\" (FORCE)" \
        -c "CREATE DATABASE \"$PGDATABASE\"" -c "\\c \"$PGDATABASE\"" -c 'CREATE EXTENSION citus'
    done
    pg_dump --schema="$1" | grep -avx 'CREATE SCHEMA public;' | quietly on_citus coordinator sql
    quietly on_citus coordinator sql --set=schema="$1" --set=layout="$2" \
      --set=servers="$SPIND_CLUSTER/server" -f "$checkout/scripts/lib/distribute.sql" \
      -c "COMMENT ON DATABASE \"$PGDATABASE\" IS 'copied'"
  fi
  quietly on_citus coordinator sql -c 'DROP SCHEMA IF EXISTS spind CASCADE' -c 'CREATE SCHEMA spind' \
    -c 'CREATE EXTENSION spind SCHEMA spind'
}
