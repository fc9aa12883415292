#!/usr/bin/env bash
# usage: [PLANS_SEED=1] [PLANS_CASES=120] [NO_EXTENSION=1] test/scripts/plans.sh
# Checks counts, plans, repairs and undo scripts against the server, on seeded random tables.
# Before PostgreSQL 15, or with NO_EXTENSION, it asks the command.

source "$(dirname "$0")/../../scripts/lib/cluster.sh"

use_throwaway_cluster
cd "$checkout/test/scripts/plans"
! wants_extension || sql -c 'CREATE EXTENSION spind'
quietly sql -f oracle.sql
perl -I. properties.pl
