#!/usr/bin/env bash
# usage: scripts/test-version.sh 16|17|18 [CACHE_DIRECTORY]
# Builds against conda-forge's PostgreSQL of that version and runs the regression and isolation
# tests.  The server is installed with micromamba into CACHE_DIRECTORY/pgNN and found there the
# next time; without that argument it is removed afterwards.

source "$(dirname "$0")/lib/cluster.sh"

[[ $# -le 2 && ${1:-} =~ ^[0-9]+$ ]] || usage
open_scratch
prefix=$(realpath -m "${2:-$scratch}/pg$1")
if [[ ! -x $prefix/bin/postgres ]]; then
  command -v micromamba >/dev/null ||
    die "micromamba is not on the PATH" "Install it, or run make regress PG_CONFIG=..."
  say "Installing PostgreSQL $1 into $prefix..."
  quietly micromamba create --yes --prefix "$prefix" --channel conda-forge "postgresql=$1"
fi
export PG_CONFIG=$prefix/bin/pg_config
"$PG_CONFIG" --version
run_make -s all
"$checkout/scripts/with-cluster.sh" make -s -C "$checkout" installcheck TAP_TESTS=
