#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/shared/polymorphic.sh DIRECTORY
# Compares the polymorphic references found in DIRECTORY/corpus/netbox with its content types.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$checkout/scripts/lib/checks.sh"

[[ $# -eq 1 && -n ${SPIND_CLUSTER:-} ]] || usage
dump=$1/corpus/netbox/data.sql.gz
[[ -f $dump ]] || die "there is no $dump"
export PGOPTIONS="-c client_min_messages=warning" PGDATABASE=polymorphic

quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
gzip -dc "$dump" | quietly sql
quietly sql <<'SQL'
CREATE EXTENSION spind;
SELECT count(*) FROM spind_discover('netbox');
CREATE TABLE truth (dep_table text, dep_columns text[], condition text, ref_table text);
SELECT format($$INSERT INTO truth
                SELECT DISTINCT %1$L, ARRAY[%2$L], format('%%I = %%s', %3$L, t.id), app_label || '_' || model
                FROM netbox.%1$I d JOIN netbox.django_content_type t ON t.id = d.%3$I
                WHERE d.%2$I IS NOT NULL$$, table_name, id.column_name, type.column_name)
FROM information_schema.columns id JOIN information_schema.columns type USING (table_schema, table_name)
WHERE table_schema = 'netbox' AND id.column_name ~ '(object|termination|scope)_id$'
  AND type.column_name IN ('content_type_id', replace(id.column_name, '_id', '_type_id')) \gexec
SQL

suggested='SELECT dep_table, dep_columns, condition, ref_table FROM spind_fk_suggestions'
check "every condition leads to the table of its content type" \
  same "" "$(sql -c "$suggested WHERE condition IS NOT NULL EXCEPT TABLE truth")"
check "65 of the 66 are found" \
  same "65|66" "$(sql -c "SELECT count(s.*), count(*) FROM truth NATURAL LEFT JOIN ($suggested) s")"
check "none of those columns gets a plain foreign key" \
  same "" "$(sql -c "$suggested WHERE condition IS NULL
                     AND (dep_table, dep_columns) IN (SELECT dep_table, dep_columns FROM truth)")"
sql -d postgres -c "DROP DATABASE $PGDATABASE"
finish_checks
