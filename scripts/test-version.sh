#!/usr/bin/env bash
# usage: scripts/test-version.sh 16|17|18 [CACHE_DIRECTORY]
# Builds against conda-forge's PostgreSQL of that version and runs the regression, isolation and
# plan tests.  The server is installed with micromamba into CACHE_DIRECTORY/pgNN and found there the
# next time; without that argument it is removed afterwards.

source "$(dirname "$0")/lib/cluster.sh"
source "$checkout/scripts/lib/packages.sh"

[[ $# -le 2 && ${1:-} =~ ^[0-9]+$ ]] || usage
open_scratch
PG_CONFIG=$(conda_server "$1" "${2:-$scratch}")
"$PG_CONFIG" --version
run_make -s all
"$checkout/scripts/with-cluster.sh" make -s -C "$checkout" installcheck TAP_TESTS=
"$checkout/test/scripts/plans.sh"
