-- The report's keys: the suggestions, best first, then the others.  $1 is a label, or NULL for all.
-- Seven columns are for the diagrams, one is for the page's scripts, and the last asks for a plan.
WITH keys AS MATERIALIZED (
    SELECT key.*
    FROM CAST(@extschema@.spind_export('json'::text, $1::text, NULL::regclass) AS jsonb) AS export,
         jsonb_to_recordset(export->'relationships') AS key (
             id bigint, dep_schema name, dep_table name, dep_columns text[], ref_schema name, ref_table name,
             ref_columns text[], condition text, decision text, status text, label text, score float8,
             confidence text, reasons text[], coverage float8, orphan_rows bigint, placeholder_rows bigint,
             deleted_orphan_rows bigint)),
tables AS MATERIALIZED (
    SELECT schema, name, to_char(row_number() OVER (ORDER BY schema, name), 'FM0000000') AS number,
           concat(CASE WHEN min(schema) OVER () <> max(schema) OVER () THEN schema || '.' END, name) AS title
    FROM (SELECT dep_schema, dep_table FROM keys UNION SELECT ref_schema, ref_table FROM keys) AS side (schema, name)),
history AS (
    SELECT id, jsonb_agg(jsonb_build_object('at', counted_at, 'orphans', orphan_rows) ORDER BY counted_at) AS counts
    FROM @extschema@.spind_history
    WHERE id IS NOT NULL AND orphan_rows IS NOT NULL AND label = coalesce($1, label) GROUP BY id),
described AS (
    SELECT keys.*, d.number AS dep, d.title AS dep_name, r.number AS ref, r.title AS ref_name,
           -- The planner expects few keys, and would join each to all the history.
           coalesce((SELECT jsonb_object_agg(id, counts) FROM history)->keys.id::text, '[]') AS history
    FROM keys
    JOIN tables d ON (d.schema, d.name) = (dep_schema, dep_table)
    JOIN tables r ON (r.schema, r.name) = (ref_schema, ref_table))
SELECT dep, dep_name, array_to_string(dep_columns, ', '),
       ref, ref_name, array_to_string(ref_columns, ', '),
       concat_ws(', ', CASE WHEN length(condition) > 40 THEN left(condition, 37) || '...' ELSE condition END,
                 CASE WHEN orphan_rows = 1 THEN '1 orphan'
                      WHEN orphan_rows > 1 THEN to_char(orphan_rows, 'FM999,999,999,999,999" orphans"') END),
       to_json(described), CASE WHEN status <> 'enforced' THEN id END
FROM described
ORDER BY status = 'enforced', score DESC NULLS LAST, id, dep_name, dep_columns, ref_name
