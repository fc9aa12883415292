#!/usr/bin/env bash
# Runs each exported migration up and down with its own tool, on copies that have no spind.

source "$(dirname "$0")/../../scripts/lib/cluster.sh"
source "$checkout/scripts/lib/checks.sh"

here=$checkout/test/scripts/migrations
python=$(with_libraries python3 -c 'import alembic, django, psycopg2')
ruby=$(with_libraries ruby -e 'gem "activerecord"; gem "pg"')

declare -A files=(
  [sql]=deploy/keys.sql
  [sql_down]=revert/keys.sql
  [sql_transaction]=transaction.sql
  [rails]=db/migrate/20240101000000_add_foreign_keys.rb
  [django]=shop/migrations/0001_foreign_keys.py
  [alembic]=versions/foreign_keys.py
)

# Each tool takes "up" or "down".
rails() { "$ruby" "$here/rails.rb" "$1"; }
django() { "$python" -B "$here/run_django.py" "$1"; }
alembic() {
  if [[ $1 == up ]]; then set -- upgrade head; else set -- downgrade base; fi
  "$python" -B -m alembic.config "$@"
}
sqitch() {
  if [[ $1 == up ]]; then set -- deploy; else set -- revert -y; fi
  SQITCH_FULLNAME=test SQITCH_EMAIL=test@example.org command sqitch "$@" "db:pg:$PGDATABASE"
}
# As dbmate sends a file: in one query.
one_query() {
  if [[ $1 == up ]]; then set -- sql_transaction; else set -- sql_down; fi
  sql -c "$(<"${files[$1]}")"
}

set_up_projects() {
  mkdir -p deploy revert db/migrate shop/migrations versions
  touch shop/__init__.py shop/migrations/__init__.py
  cp "$here/env.py" .
  printf '[alembic]\nscript_location = .\n' >alembic.ini
  printf '[core]\nengine = pg\n' >sqitch.conf
  printf '%%project=shop\n\nkeys 2024-01-01T00:00:00Z test <test@example.org>\n' >sqitch.plan
}

# Less the tools' own tables, and the random key of newer releases.
schema() {
  pg_dump --schema-only -N sqitch -T 'tool_*' -T 'django_*' -T alembic_version | grep -Ev '^\\(un)?restrict '
}

use_copy() {
  sql -d postgres -c "CREATE DATABASE $1 TEMPLATE plain"
  export PGDATABASE=$1
}

# Leaves what a cancelled build does.
fail_a_build() {
  sql -c 'CREATE INDEX ON "Players" (team_id)' \
    -c "UPDATE pg_index SET indisvalid = false WHERE indrelid = '\"Players\"'::regclass"
}

has_all_keys() {
  same '' "$(sql -c 'TABLE listed.missing' -c 'SELECT indexrelid::regclass FROM pg_index WHERE NOT indisvalid' \
    -c "SELECT conname FROM pg_constraint WHERE NOT convalidated OR conrelid = 'fans'::regclass")"
}

goes_up() { quietly "$1" up && has_all_keys; }
goes_down() { quietly "$1" down && schema | diff before.sql -; }

# try TOOL [MORE_SQL_FOR_THE_OTHER_COPY]
try() {
  use_copy "$1"
  schema >before.sql
  check "$1: adds valid keys and indexes" goes_up "$1"
  check "$1: restores the schema" goes_down "$1"
  sql -f "$here/other_copy.sql" -c "${2:-}"
  schema >before.sql
  fail_a_build
  check "$1: copes with a copy that differs" goes_up "$1"
  check "$1: leaves that copy what it had" goes_down "$1"
}

# fails_with MESSAGE COMMAND...
fails_with() { ! "${@:2}" >output 2>&1 && grep -q "$1" output; }

# In the order of the ids, which the two hosts give out differently.
without_ids() { sed -E 's/^-- [0-9]+: /-- /; s/(spind_[a-z_]+\()[0-9]+/\1/g' "$@"; }

is_same_without_extension() {
  local format
  sql -d source -c "SELECT spind_export('decisions')" >decisions.jsonl
  quietly spind import -d plain --state state.db decisions.jsonl || return
  quietly spind discover -d plain --state state.db "${schemas[@]}" || return
  quietly spind check -d plain --state state.db || return
  for format in "${!files[@]}"; do
    diff -B <(without_ids "${files[$format]}") <(spind export "$format" -d plain --state state.db | without_ids) || return
  done
}

# An export from a database where a plan has stopped halfway must be whole.
is_whole_after_failure() {
  sql <<<"SELECT sql FROM spind_fk_suggestions, spind_ddl(id)
          WHERE decision IS NOT NULL AND dep_table IN ('Orders', 'Größe 日本') AND sql !~ 'VALIDATE' \\gexec" &&
    fail_a_build &&
    diff <(grep -v '^ *#' "${files[django]}") <(sql -c "SELECT spind_export('django')" | grep -v '^ *#')
}

says_why_it_drops_nothing() {
  sql -f "${files[sql]}" && sql -c "SELECT spind_export('sql_down')" >late.sql 2>output &&
    grep -q 'does not drop the keys' output && grep -q '^-- ALTER TABLE public."Players" DROP' late.sql &&
    sql -f late.sql && has_all_keys
}

holds_the_stated_locks() {
  local held="SELECT DISTINCT mode FROM pg_locks JOIN pg_class ON oid = relation
              WHERE pid = pg_backend_pid() AND relname IN ('Players', 'teams') AND mode ~ '^(ShareRow|Access|)Exclusive'"
  grep -qx -- '-- Locks: SHARE ROW EXCLUSIVE on "Players" and teams.' "${files[sql_transaction]}" &&
    same ShareRowExclusiveLock "$(sql -c BEGIN -f "${files[sql_transaction]}" -c "$held" -c ROLLBACK)"
}

use_throwaway_cluster
cd "$scratch"
export PGOPTIONS='-c client_min_messages=warning' PGCLIENTENCODING=UTF8 LC_ALL=C.UTF-8
schemas=(public 'Shop Floor' 'odd "schema".x' '{a} #{b}')
set_up_projects
sql -d postgres -c 'CREATE DATABASE plain'
sql -d plain -f "$here/schema.sql"
use_copy source
quietly sql <<'SQL'
CREATE EXTENSION spind;
SELECT spind_declare(dep, dep_columns, ref, ref_columns) FROM listed.wanted;
SELECT FROM spind_discover(ARRAY['public', 'Shop Floor', 'odd "schema".x', '{a} #{b}']);
SELECT FROM spind_check();
SQL
for format in "${!files[@]}"; do sql -c "SELECT spind_export('$format')" >"${files[$format]}"; done

for format in "${!files[@]}"; do
  check "$format: says what it holds back" grep -q 'Not run, because some rows have no parent' "${files[$format]}"
done
for format in rails django alembic; do
  check "$format: keys that differ only in names share a routine" \
    same 7 "$(grep -A1 'add_key_and_index[_0-9]*($' "${files[$format]}" | grep -c '"of_')"
done
check 'the command exports the same without the extension' is_same_without_extension
check 'sql_transaction holds the locks that it names' holds_the_stated_locks
check 'an unfinished plan changes no export' is_whole_after_failure
check 'sql_down, exported too late, says so' says_why_it_drops_nothing

other_partitions='DROP TABLE "Events 3"; CREATE TABLE "Events 4" PARTITION OF "Events" FOR VALUES IN (4)'
for tool in rails django alembic one_query; do try $tool "$other_partitions"; done
try sqitch

use_copy grown
sql -c "SET search_path = \"Shop Floor\"; $other_partitions;
        INSERT INTO \"Events\" SELECT 1001, 4 FROM generate_series(1, 500000)"
check 'sql stops at other partitions' fails_with 'has other partitions' sql -f "${files[sql]}"
check 'a program locks no large table that has others' fails_with 'too large to lock' django up
finish_checks
