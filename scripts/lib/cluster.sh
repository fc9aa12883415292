# shellcheck shell=bash
# A private cluster: one directory that holds everything.
#
#   root/      a copy of the server's files, plus spind.  The server finds its share and lib
#              directories relative to its binary, so the copy keeps their full paths.
#   server/    data/, log and the socket; only the server's user may enter
#   bindir     the path of the copied binaries

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

is_cluster() { [[ -f $1/bindir && -d $1/server ]]; }

cluster_ctl() {
  local dir=$1
  shift
  (cd / && as_server_user "$(<"$dir/bindir")/pg_ctl" --pgdata="$dir/server/data" "$@")
}

cluster_is_running() { is_cluster "$1" && cluster_ctl "$1" status &>/dev/null; }

# Variables such as PGSERVICE or PGHOSTADDR could lead a client to another server.
forget_connection_settings() {
  local name
  for name in "${!PG@}"; do
    [[ $name == PG_* ]] || unset "$name"
  done
}

# relocate_conda_server PREFIX ROOT
# conda's servers do not look relative to their binary.  conda moves them by rewriting the
# NUL-padded paths compiled into them, and the copy is moved in the same way.
relocate_conda_server() {
  prefix=$1 root=$2 perl -0777 -pi -e '
    my $growth = length $ENV{root};
    s{(?<=\0)(\Q$ENV{prefix}\E/(?:share|lib)[^\0]*)\0{$growth}(?=\0)}{$ENV{root}$1}g;
  ' "$2$1"/bin/{postgres,initdb}
}

copy_server() {
  local dir=$1 bindir part
  bindir=$("$PG_CONFIG" --bindir) || die "cannot run $PG_CONFIG" "Set PG_CONFIG to its path."
  [[ -x $bindir/postgres ]] || die "no PostgreSQL server in $bindir" "Install it, or set PG_CONFIG."
  for part in "$bindir" "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --sharedir)"; do
    mkdir -p "$dir/root$part"
    tar -C "$part" -c --exclude={'*.a',bitcode,pgxs,man,doc,spind,'spind[.-]*'} . |
      tar -C "$dir/root$part" -x --no-same-owner
  done
  [[ ! -d ${bindir%/*}/conda-meta ]] || relocate_conda_server "${bindir%/*}" "$dir/root"
  # The copy has no headers, so builds must keep asking the original.
  ln -sf "$bindir/pg_config" "$dir/root$bindir/pg_config"
  chmod -R a+rX "$dir/root"
  printf '%s\n' "$dir/root$bindir" >"$dir/bindir"
}

# Makes a stopped cluster without spind in an empty directory.
cluster_create() {
  local dir=$1
  as_server_user test -x "$dir" ||
    die "the server's user cannot reach $dir" "Choose a directory under /tmp."
  ((${#dir} <= 80)) || die "$dir is too long a path for a socket" "Choose at most 80 characters."
  copy_server "$dir"
  mkdir -m 700 "$dir/server"
  give_to_server_user "$dir/server"
  forget_connection_settings
  (cd / && quietly as_server_user env LC_ALL=C "$(<"$dir/bindir")/initdb" "$dir/server/data" \
    --username=postgres --auth=trust --encoding=UTF8 --no-locale --no-sync)
  cat >>"$dir/server/data/postgresql.conf" <<CONF
listen_addresses = ''
port = 5432
unix_socket_directories = '"$dir/server"'
fsync = off
full_page_writes = off
max_wal_size = 4GB
wal_level = minimal
max_wal_senders = 0
CONF
}

# The extension needs PostgreSQL 15.
wants_extension() { [[ -z ${NO_EXTENSION:-} ]] && (($(server_major) >= 15)); }

# Builds the checkout and installs it.  New connections load the new library.
cluster_install() {
  local goal=(install)
  # With the system's libpq, since that of PostgreSQL 13 is too old for the command.
  wants_extension || goal=(install-command PREFIX="$(dirname "$("$PG_CONFIG" --bindir)")"
    PG_CONFIG="$(command -pv pg_config)")
  (umask 022 && run_make -s "${goal[@]}" DESTDIR="$1/root" >&2)
}

cluster_start() {
  cluster_is_running "$1" && return
  forget_connection_settings
  LC_ALL=C cluster_ctl "$1" start --silent --log="$1/server/log" </dev/null ||
    die "the server did not start: $(tail -n 5 "$1/server/log")"
}

# cluster_stop DIR [MODE]
cluster_stop() {
  ! cluster_is_running "$1" || cluster_ctl "$1" stop --silent --mode="${2:-fast}"
}

cluster_remove() {
  cluster_stop "$1" immediate
  rm -rf "$1"
}

# Prints the commands that point a shell at the cluster.
cluster_env() {
  echo 'unset PGSERVICE PGHOSTADDR'
  printf 'export %s=%q\n' SPIND_CLUSTER "$1" PGHOST "$1/server" PGPORT 5432 PGUSER postgres \
    PGDATABASE postgres PG_CONFIG "$(readlink "$(<"$1/bindir")/pg_config")"
  printf "export PATH=%q:\"\$PATH\"\n" "$(<"$1/bindir")"
}

cluster_enter() {
  forget_connection_settings
  eval "$(cluster_env "$1")"
}

# Makes, or brings up to date, the cluster in a directory that outlasts the script, and enters it.
use_kept_cluster() {
  local dir
  dir=$(realpath -m "$1")
  if ! is_cluster "$dir"; then
    (umask 022 && mkdir -p "$dir")
    [[ -z $(ls -A "$dir") ]] || die "$dir is neither empty nor a private cluster"
    cluster_create "$dir"
  fi
  cluster_enter "$dir"
  cluster_install "$dir"
  cluster_start "$dir"
  cluster_enter "$dir"
}

# Sets $scratch to an empty directory that goes, with any cluster in it, when the script ends.
open_scratch() {
  scratch=$(make_scratch_dir)
  trap 'trap "" INT TERM HUP; cluster_remove "$scratch"' EXIT
}

use_throwaway_cluster() {
  open_scratch
  use_kept_cluster "$scratch"
}
