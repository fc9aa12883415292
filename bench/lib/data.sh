# shellcheck shell=bash
# Each data set is the public schema of a database of its own, made when it is first needed.

source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.sh"

data=$checkout/bench/data

has_database() { [[ $(sql -d postgres -c "SELECT 1 FROM pg_database WHERE datname = '$1'") ]]; }

# make_database NAME TEMPLATE COMMAND...: an interrupted load never gets the name.
make_database() {
  local name=$1 template=$2
  shift 2
  has_database "$name" && return
  say "  (making $name)"
  quietly sql -d postgres -c 'DROP DATABASE IF EXISTS loading' \
    -c "CREATE DATABASE loading TEMPLATE \"$template\" STRATEGY file_copy"
  export PGDATABASE=loading
  quietly sql -c 'DROP SCHEMA IF EXISTS spind CASCADE'
  "$@" >/dev/null
  sql -c 'VACUUM (FREEZE, ANALYZE)' -c CHECKPOINT
  sql -d postgres -c "ALTER DATABASE loading RENAME TO \"$name\"" \
    -c "ALTER DATABASE \"$name\" SET search_path = public, spind"
}

# use_database NAME TEMPLATE COMMAND...: connects to it, with the extension as just built.
use_database() {
  make_database "$@"
  export PGDATABASE=$1
  quietly sql -c 'DROP SCHEMA IF EXISTS spind CASCADE' -c 'CREATE SCHEMA spind' \
    -c 'CREATE EXTENSION spind SCHEMA spind'
}

load_tpch() {
  run_make -s build/tpch
  { cat "$data/tpch.sql" && "$checkout/build/tpch" "$1"; } |
    sql --single-transaction --set=key="$(awk "BEGIN { print ($1 > 300 ? \"bigint\" : \"integer\") }")" -f -
}

use_tpch() { use_database "tpch_${1:-$SCALE}" template0 load_tpch "${1:-$SCALE}"; }

# use_tpch_variant NAME PSQL_ARGUMENT...
use_tpch_variant() {
  make_database "tpch_$SCALE" template0 load_tpch "$SCALE"
  use_database "tpch_${SCALE}_$1" "tpch_$SCALE" sql "${@:2}"
}

# use_wide FILE_NAME TABLES
use_wide() { use_database "$1_$2" template0 sql --set=tables="$2" -f "$data/$1.sql"; }

load_shared_data() {
  gzip -dc "$SHARED/$1/data.sql.gz" | sql
  sql -c 'DROP SCHEMA public' -c "ALTER SCHEMA ${1#*/} RENAME TO public"
}

# use_shared_data FOLDER/NAME: ends the case if the data are not to be had.
use_shared_data() {
  if ! has_database "${1#*/}" && [[ ! -f ${SHARED:-}/$1/data.sql.gz ]]; then
    echo "  left out: set SHARED to a directory with $1/data.sql.gz"
    exit
  fi
  use_database "${1#*/}" template0 load_shared_data "$1"
}

table_mib() {
  sql -c "SELECT round(sum(pg_table_size(oid)) / 2 ^ 20) FROM pg_class
          WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'"
}
