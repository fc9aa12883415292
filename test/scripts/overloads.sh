#!/usr/bin/env bash
# PL/pgSQL resolves a call when it first runs it.  Unless the arguments have exactly the declared
# types, a role that may create functions in the extension's schema can add one that fits better,
# and have it run with another's rights.  plpgsql_check tells which function each call reaches.

source "$(dirname "$0")/../../scripts/lib/cluster.sh"
source "$checkout/scripts/lib/checks.sh"

use_throwaway_cluster
sql -c 'CREATE EXTENSION plpgsql_check' -c 'CREATE SCHEMA spind' -c 'CREATE EXTENSION spind SCHEMA spind' \
  -c "CREATE FUNCTION spind.careless(rel regclass) RETURNS text LANGUAGE plpgsql
      AS 'BEGIN RETURN spind.spind_quoted_name(rel); END'"
found=$(sql -f "$checkout/test/scripts/overloads.sql")
check "only the planted call can be led to another function" \
  same 'careless: spind.spind_quoted_name(regclass)' "$found"
finish_checks
