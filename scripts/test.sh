#!/usr/bin/env bash
# usage: make test
# Installs missing packages, builds, and runs every suite on a throwaway cluster.

source "$(dirname "$0")/lib/cluster.sh"
source "$checkout/scripts/lib/packages.sh"
source "$checkout/scripts/lib/checks.sh"

# shellcheck disable=SC2119 # its arguments are further packages
need_test_packages
say "Building..."
use_throwaway_cluster
unset TESTS
check "unit tests" run_make -s unit
check "regression tests" run_make -s regress
check "isolation tests" run_make -s isolation
check "TAP tests" run_make -s tap
for script in "$checkout"/test/scripts/*.sh; do
  check "${script#"$checkout"/}" "$script"
done
finish_checks
