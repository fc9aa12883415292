# shellcheck shell=bash
# Runs spind on the databases of the corpora, and on variants of them.

source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.sh"

here=$checkout/bench/accuracy
# shellcheck disable=SC2034  # for those who source this
all_variants=(published scrambled orphaned neglected keyless rowless)

probe=${SPIND_CLUSTER:-}/server/data/probe

install_probe() { PROBE=bench/accuracy/probe.cpp cluster_install "$SPIND_CLUSTER"; }

# list_databases DIRECTORY [NAME...]: prints their directories; without NAMEs, those of all.
list_databases() {
  local shared=$1 file
  shift
  (($# > 0)) || for file in "$shared"/{corpus,wide-corpus}/*/foreign_keys.tsv; do
    [[ ! -f $file ]] || set -- "$@" "$(basename "$(dirname "$file")")"
  done
  (($# > 0)) || die "neither $shared/corpus nor $shared/wide-corpus has a NAME/foreign_keys.tsv"
  for file; do find_database "$shared" "$file"; done
}

find_database() {
  local directory
  for directory in "$1"/{corpus,wide-corpus}/"$2"; do
    [[ -f $directory/data.sql.gz && -f $directory/foreign_keys.tsv ]] && echo "$directory" && return
  done
  die "neither $1/corpus nor $1/wide-corpus has $2/data.sql.gz and $2/foreign_keys.tsv"
}

# Makes $work, and leaves the cluster with the plain library in the end.
start_measuring() {
  work=$(mktemp -d)
  trap 'rm -rf "$work" "$probe".*; cluster_install "$SPIND_CLUSTER"' EXIT
  install_probe
}

# rank_without NAME: the next runs use weights that were fitted to other databases.
rank_without() {
  python3 -B "$here/folds.py" "$1" >"$probe.weights"
  chmod a+r "$probe.weights"
  [[ -s $probe.weights ]] || rm "$probe.weights"
}

# load_database DIRECTORY: makes $PGDATABASE anew.
load_database() {
  sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
  gzip -dc "$1/data.sql.gz" | quietly sql --single-transaction || die "could not load ${1##*/}"
}

# run_variants DATABASE_DIRECTORY OUTPUT_DIRECTORY VARIANT...
# Writes CORPUS.NAME.VARIANT.json and .recording for each.
run_variants() {
  local source=$1 name=${1##*/} output variant
  local -x PGDATABASE=accuracy
  local -x PGOPTIONS="-c client_min_messages=warning -c search_path=accuracy,public -c jit=off"
  output=$2/$(basename "$(dirname "$source")").$name
  shift 2
  load_database "$source"
  {
    sed 1d "$source/foreign_keys.tsv"
    [[ ! -f $source/unlisted.tsv ]] || sed '1d; s/$/\t\\N\t\\N/' "$source/unlisted.tsv"
  } | sql --set=name="$name" -f "$here/setup.sql"
  for variant; do
    sql --set=name="$name" >"$output.$variant.json" <<SQL
BEGIN;
CALL $variant();
SELECT count(*) FROM spind_discover(:'name', 0.9) \gset
TABLE outcome;
ROLLBACK;
SQL
    mv "$probe.recording" "$output.$variant.recording"
  done
  sql -d postgres -c "DROP DATABASE $PGDATABASE"
}
