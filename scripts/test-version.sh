#!/usr/bin/env bash
# usage: scripts/test-version.sh 13|14|16|17|18 [CACHE_DIRECTORY]
# Builds against conda-forge's PostgreSQL of that version and runs the regression, isolation and
# plan tests, and the command with the extension and without.
# Before 15 it tests the command alone: its plans, and that it prints the same as on 15.
# A server is installed with micromamba into CACHE_DIRECTORY/pgNN and found there the next time;
# without that argument it is removed afterwards.

source "$(dirname "$0")/lib/cluster.sh"
source "$checkout/scripts/lib/packages.sh"

[[ $# -le 2 && ${1:-} =~ ^[0-9]+$ ]] || usage
open_scratch
PG_CONFIG=$(conda_server "$1" "${2:-$scratch}")
"$PG_CONFIG" --version
cd "$checkout"
if (($1 >= 15)); then
  run_make -s all
  scripts/with-cluster.sh make -s installcheck TAP_TESTS=
  scripts/with-cluster.sh test/scripts/both_ways.sh discover_collations callers_settings workload
  test/scripts/plans.sh
else
  other=$(conda_server 15 "${2:-$scratch}")
  PG_CONFIG=$other cluster_create "$scratch"
  cluster_start "$scratch"
  OTHER_PGHOST=$scratch/server scripts/with-cluster.sh test/scripts/both_ways.sh \
    test/scripts/both_ways/older_servers.sql callers_settings workload
  PLANS_CASES=${PLANS_CASES:-16} test/scripts/plans.sh
fi
