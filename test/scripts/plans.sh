#!/usr/bin/env bash
# usage: [PLANS_SEED=1] [PLANS_CASES=120] test/scripts/plans.sh
# Checks counts, plans, repairs and undo scripts against the server, on seeded random tables.

source "$(dirname "$0")/../../scripts/lib/cluster.sh"

use_throwaway_cluster
cd "$checkout/test/scripts/plans"
quietly sql -f oracle.sql
perl -I. properties.pl
