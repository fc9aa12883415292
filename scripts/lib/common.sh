# shellcheck shell=bash
# Sourced by every script.

set -euo pipefail

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export PG_CONFIG=${PG_CONFIG:-pg_config}

say() { printf '%s\n' "$*" >&2; }

# die MESSAGE [HINT]
die() {
  say "error: $1"
  [[ -z ${2:-} ]] || say "hint: $2"
  exit 1
}

# Prints the comment at the head of the running script.
usage() {
  sed -n '2,/^$/s/^# \?//p' "$0" >&2
  exit 2
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    say "$output"
    return 1
  }
}

# with_libraries INTERPRETER ARGUMENT...: the first of that name on the PATH that can run the arguments.
# One from pyenv or rbenv does not see the system's packages.
with_libraries() {
  local path
  while IFS= read -r path; do
    if "$path" "${@:2}" 2>/dev/null; then
      echo "$path"
      return
    fi
  done < <(type -ap "$1")
  die "no $1 on the PATH can run: ${*:2}"
}

server_major() { "$PG_CONFIG" --version | sed 's/^PostgreSQL \([0-9]*\).*/\1/'; }

extension_version() { sed -n "s/^default_version = '\(.*\)'/\1/p" "$checkout/spind.control"; }

# psql for scripts: no start-up file, bare values, stops at the first error.
sql() { psql -X --quiet --no-align --tuples-only --set=ON_ERROR_STOP=1 "$@"; }

# Runs make in the checkout, on all cores unless a calling make has chosen a number.
run_make() {
  local jobs=()
  [[ ${MAKEFLAGS:-} == *-j* ]] || jobs=(-j"$(nproc)")
  make -C "$checkout" --no-print-directory "${jobs[@]}" "$@"
}

# PostgreSQL refuses to run as root.  "nobody" has no rights on any existing cluster.
as_server_user() {
  if ((EUID == 0)); then
    setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
      env USER=nobody LOGNAME=nobody HOME=/nonexistent "$@"
  else
    "$@"
  fi
}

give_to_server_user() {
  ((EUID != 0)) || chown -R nobody: "$@"
}

# Prints a new directory that the server's user can reach.
make_scratch_dir() {
  local parent=${TMPDIR:-/tmp} dir
  as_server_user test -x "$parent" || parent=/tmp
  dir=$(mktemp -d "$parent/spind.XXXXXX")
  chmod 755 "$dir"
  printf '%s\n' "$dir"
}

# Copies the sources, without build products, into a directory.
copy_sources() {
  mkdir -p "$1"
  tar -C "$checkout" -c --exclude=./{.git,build,results,tmp_check,output_iso,'*.so'} . |
    tar -C "$1" -x --no-same-owner
}
