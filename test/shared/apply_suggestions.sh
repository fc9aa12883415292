#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/shared/apply_suggestions.sh DIRECTORY [DATA_SET...]
# For each DIRECTORY/corpus/NAME/data.sql.gz, or each set named from there or from wide-corpus, runs
# the plan of every ready suggestion, checks that the next run no longer suggests it, and undoes it.
# Also checks that spind_orphans agrees with the run's counts.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$checkout/scripts/lib/checks.sh"

[[ $# -gt 0 && -n ${SPIND_CLUSTER:-} ]] || usage
corpus=$1/corpus
shift
[[ -d $corpus ]] || die "there is no $corpus"
names=("$@")
(($# > 0)) || mapfile -t names < <(ls "$corpus")
export PGOPTIONS="-c client_min_messages=warning" PGDATABASE=apply_suggestions

discover() { sql -v schema="$1" <<<"SELECT count(*) FROM spind_discover(:'schema', 0.9)" >/dev/null; }

orphans_agree() {
  same "" "$(sql -c "
    SELECT dep_table, dep_columns FROM spind_fk_suggestions s
    WHERE (orphan_rows, placeholder_rows) <> (
        SELECT coalesce(sum(rows) FILTER (WHERE kind <> 'placeholder'), 0),
               coalesce(sum(rows) FILTER (WHERE kind = 'placeholder'), 0)
        FROM spind_orphans(s.id, NULL))" 2>&1)"
}

# The plans are all printed before the first one runs, which is the harder case for their names.
applies() {
  [[ -n $ready ]] || {
    echo "# no suggestion is ready"
    return 1
  }
  sql -v ready="$ready" <<<"SELECT sql FROM unnest(:'ready'::bigint[]) id, spind_ddl(id) \\gexec" &&
    discover "$1" &&
    same "0|0|t" "$(sql -v ready="$ready" <<<"
      SELECT (SELECT count(*) FROM spind_fk_suggestions WHERE id = ANY (:'ready')),
             (SELECT count(*) FROM unnest(:'ready'::bigint[]) id, spind_ddl(id)),
             count(*) = cardinality(:'ready'::bigint[])
      FROM pg_constraint WHERE contype = 'f' AND convalidated AND conparentid = 0")"
}

dump() { pg_dump --schema="$1" | grep -v '^\\\(un\)\?restrict' | md5sum; }

undoes() {
  sql -v ready="$ready" <<<"SELECT sql FROM unnest(:'ready'::bigint[]) id, spind_undo_sql(id) \\gexec" &&
    same "$2" "$(dump "$1")"
}

plans=0
for name in "${names[@]}"; do
  data=$corpus/$name/data.sql.gz
  [[ -f $data ]] || data=$corpus/../wide-corpus/$name/data.sql.gz
  { quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE" &&
    gzip -dc "$data" | quietly sql && sql -c 'CREATE EXTENSION spind' &&
    discover "$name"; } || die "could not load and search $name"
  check "$name: spind_orphans agrees with the run" orphans_agree
  ready=$(sql -c "SELECT array_agg(id) FROM spind_fk_suggestions WHERE status = 'ready'")
  before=$(dump "$name")
  check "$name: every ready suggestion applies" applies "$name"
  check "$name: undoing them leaves the dump as it was" undoes "$name" "$before"
  plans=$((plans + $(grep -oE '[0-9]+' <<<"$ready" | wc -l)))
done
echo "# $plans plans"
sql -d postgres -c "DROP DATABASE $PGDATABASE"
finish_checks
