#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/scripts/alerts.sh
# The manual's alert rule and CI step, on what the command prints with the extension and without.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$checkout/scripts/lib/checks.sh"

[[ -n ${SPIND_CLUSTER:-} ]] || usage
export PGDATABASE=alerts XDG_STATE_HOME=$SPIND_CLUSTER/alerts
scrape=$XDG_STATE_HOME/spind.prom
ci_step=$(sed -n 's/^ *run: \(spind check .*\)/\1/p' "$checkout/docs/nightly.md")
ci_step=${ci_step%% --state*}

# is VERDICT [HOURS]
is() { spind metrics -o "$scrape" && same "$1" "$("$checkout/scripts/alert-verdict.sh" "$scrape" "${2:-0}")"; }

# has METRIC SUM
has() { same "$2" "$(spind metrics | awk -v name="spind_$1{" 'index($0, name) == 1 { sum += $NF } END { print sum }')"; }

# exits STATUS COMMAND...
exits() {
  local status=0
  "${@:2}" &>"$XDG_STATE_HOME/said" || status=$?
  same "$1" "$status" || ! sed 's/^/# /' "$XDG_STATE_HOME/said"
}

# shellcheck disable=SC2086 # it is a command line
build() { exits "$1" $ci_step --set=spind.history_runs=2; }

for way in extension command; do
  rm -rf "$XDG_STATE_HOME" && mkdir "$XDG_STATE_HOME"
  quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
  [[ $way == command ]] || sql -c 'CREATE EXTENSION spind'
  sql -c 'CREATE SCHEMA shop' -c 'SET search_path = shop' \
    -c 'CREATE TABLE customers (id int PRIMARY KEY); INSERT INTO customers SELECT generate_series(1, 500)' \
    -c 'CREATE TABLE orders AS SELECT i % 500 + 1 AS customer_id FROM generate_series(1, 1000) i' \
    -c 'INSERT INTO orders VALUES (777)'

  check "$way: it fires while nothing has run" is firing
  quietly spind declare shop.orders customer_id shop.customers
  check "$way: a first check has nothing to compare with" build 2
  check "$way: old orphans block no build" build 0
  check "$way: but a plain check" exits 1 spind check
  quietly spind discover shop --label $'a "b" \\ \'c\'\nü\t$x nightly'
  quietly spind discover shop
  check "$way: it is quiet on a healthy database" is quiet
  check "$way: labels are escaped" grep -qF 'label="a \"b\" \\ '\''c'\''\nü\\x09' "$scrape"
  check "$way: it fires when runs have stopped" is firing 27

  sql -c 'DELETE FROM shop.customers WHERE id <= 3'
  spind export decisions >"$XDG_STATE_HOME/decisions"
  for attempt in 1 2 3 4; do check "$way: growth fails build $attempt" build 1; done
  check "$way: it is told" grep -q 'id 1 has 7, up from 1' "$XDG_STATE_HOME/said"
  check "$way: it fires after parents are deleted" is firing
  quietly spind import "$XDG_STATE_HOME/decisions"
  quietly spind discover shop --label other
  check "$way: no import or new label forgives it" build 1
  check "$way: some growth can be allowed" exits 0 spind check --max-growth 6
  check "$way: beside a limit on all orphans" exits 1 spind check --max-growth 6 --max-orphans 6
  quietly spind accept 1
  check "$way: accepting forgives it" build 0
  check "$way: and ends the alert" is quiet

  sql -c 'INSERT INTO shop.customers VALUES (1)'
  build 0
  sql -c 'DELETE FROM shop.customers WHERE id = 1'
  check "$way: a repair lowers the baseline" build 1
  sql -c 'INSERT INTO shop.customers VALUES (1)'
  quietly spind recount 1
  check "$way: a recount ends the alert" has orphan_growth_rows 0

  sql -c 'SET search_path = shop' -c 'CREATE TABLE loaded AS SELECT 0 AS first, * FROM orders' \
    -c 'INSERT INTO loaded VALUES (0, 888); ALTER TABLE orders RENAME TO old; ALTER TABLE loaded RENAME TO orders'
  for command in 'ddl 1' 'fix 1 delete' 'export django' 'export decisions'; do
    # shellcheck disable=SC2086 # it is a command line
    check "$way: $command refuses the old table" exits 2 spind $command
  done
  check "$way: a check follows a swap of the child" build 1
  sql -c 'DROP TABLE shop.old, shop.customers'
  check "$way: a check tells of a dropped parent" build 2
  check "$way: by name" grep -q 'customers.*has been dropped' "$XDG_STATE_HOME/said"
  sql -c 'CREATE TABLE shop.customers AS SELECT generate_series(1, 499) AS id'
  check "$way: the alert outlasts a drop" is firing
  quietly spind discover shop
  check "$way: a run follows a new parent" same 1,accepted,orders \
    "$(spind list decisions --format=csv | sed 1d | cut -d, -f1,2,4)"
  sql -c 'INSERT INTO shop.customers VALUES (500)' -c 'DELETE FROM shop.orders WHERE customer_id = 888'
  quietly spind recount 1

  sql -c 'ALTER TABLE shop.customers RENAME TO clients' -c 'CREATE VIEW shop.customers AS TABLE shop.clients'
  quietly spind discover shop
  sql -c 'DROP VIEW shop.customers'
  quietly spind discover shop
  check "$way: a view under the old name is no swap" same 1,accepted,clients \
    "$(spind list decisions --format=csv | sed 1d | cut -d, -f1,2,7)"

  sql -c 'DELETE FROM shop.clients WHERE id <= 100'
  quietly spind discover shop --label early
  check "$way: it counts what is broken" has broken_relationships 1
  sql -c 'INSERT INTO shop.clients SELECT generate_series(2, 100)'
  quietly spind discover shop
  check "$way: but not once another label has found it repaired" has broken_relationships 0
  sql -c 'INSERT INTO shop.clients VALUES (1)'
  quietly spind recount 1

  [[ $way == command ]] || continue
  sql -c 'ALTER SCHEMA shop RENAME TO away'
  exits 2 spind discover shop && exits 2 spind discover shop && exits 2 spind discover hsop
  sql -c 'ALTER SCHEMA away RENAME TO shop'
  check "$way: failed runs are noted, but no slip of the hand" has failed_runs 2
  check "$way: it fires for them" is firing
  quietly spind discover shop
  check "$way: until one succeeds" has failed_runs 0
done
: >"$scrape"
check "it fires when the metrics are missing" same firing "$("$checkout/scripts/alert-verdict.sh" "$scrape")"
sql -d postgres -c "DROP DATABASE $PGDATABASE"
finish_checks
