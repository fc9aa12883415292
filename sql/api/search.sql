-- The search index, and search by example.

-- A table is taken to be unchanged while its files, its columns and the server's count of the rows
-- written to it stay the same.  The count includes this session's writes that are not reported
-- yet, and starts again when the statistics are reset, as after a crash.
CREATE OR REPLACE FUNCTION spind_internal.store_state(rel oid, file oid) RETURNS text
LANGUAGE sql VOLATILE
RETURN file::text || ' ' || (pg_stat_get_tuples_inserted(rel) + pg_stat_get_xact_tuples_inserted(rel)
                             + pg_stat_get_tuples_updated(rel) + pg_stat_get_xact_tuples_updated(rel)
                             + pg_stat_get_tuples_deleted(rel) + pg_stat_get_xact_tuples_deleted(rel))::text;
COMMENT ON FUNCTION spind_internal.store_state(oid, oid) IS 'changes when a table''s rows do';

CREATE OR REPLACE FUNCTION spind_internal.table_states(schema_id oid)
RETURNS TABLE (relid oid, state bigint, attnums smallint[])
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET work_mem = '32MB'
BEGIN ATOMIC
    WITH listed AS (
        SELECT oid, relname, relkind, relfilenode FROM pg_class
        WHERE relnamespace = schema_id AND relkind IN ('r', 'p') AND NOT relispartition
          AND relpersistence <> 't'),
    described AS (
        SELECT attrelid, array_agg(attnum) FILTER (WHERE NOT attisdropped) AS attnums,
               bit_xor(hashnameextended(attname, atttypid::bigint << 16 | attnum)
                       # hashoidextended(attcollation, attnum)) AS columns,
               bit_xor(CASE WHEN atttypid >= 16384 THEN (
                   SELECT bit_xor(hashnameextended(enumlabel, e.oid::bigint << 16 | attnum))
                   FROM pg_type t JOIN pg_enum e ON enumtypid IN (t.oid, typbasetype)
                   WHERE t.oid = atttypid) END) AS labels
        FROM pg_attribute JOIN listed ON oid = attrelid WHERE attnum > 0 GROUP BY attrelid)
    SELECT c.oid,
           hashtextextended(concat_ws('/', c.relname, d.columns, d.labels,
               CASE c.relkind WHEN 'r' THEN spind_internal.store_state(c.oid, c.relfilenode)
                   ELSE (WITH RECURSIVE tree (id) AS (
                             SELECT c.oid UNION ALL SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = id)
                         SELECT string_agg(spind_internal.store_state(id, p.relfilenode), ',' ORDER BY id)
                         FROM tree JOIN pg_class p ON p.oid = id) END,
               (SELECT concat(extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time()), '/',
                              extract(epoch FROM pg_stat_get_db_stat_reset_time(oid)),
                              CASE WHEN NOT current_setting('track_counts')::boolean
                                   THEN extract(epoch FROM clock_timestamp()) END)
                FROM pg_database WHERE datname = current_database())), 0),
           coalesce(d.attnums, '{}')
    FROM listed c JOIN described d ON d.attrelid = c.oid;
END;
COMMENT ON FUNCTION spind_internal.table_states(oid) IS
    'for each table of a schema, a number that changes when the table does';

CREATE OR REPLACE FUNCTION @extschema@.spind_index(schema text DEFAULT pg_catalog.current_schema(),
                            force boolean DEFAULT false)
RETURNS TABLE (tables_read bigint, tables_unchanged bigint, tables_forgotten bigint,
               columns_read bigint, rows_read bigint)
LANGUAGE c VOLATILE PARALLEL UNSAFE ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_index(text, boolean) IS
    'build or refresh the search index of a schema; with force, read unchanged tables too';

CREATE OR REPLACE VIEW @extschema@.spind_sketches WITH (security_barrier) AS
SELECT n.nspname::text COLLATE "default" AS schema_name,
       r.relname::text COLLATE "default" AS table_name,
       a.attname::text COLLATE "default" AS column_name,
       c.value_rows, c.distinct_values::bigint, c.lowest, c.highest, t.indexed_at
FROM spind_internal.indexed_columns c
JOIN spind_internal.indexed_tables t USING (relid)
JOIN pg_attribute a ON a.attrelid = c.relid AND a.attnum = c.attnum AND NOT a.attisdropped
JOIN pg_class r ON r.oid = c.relid
JOIN pg_namespace n ON n.oid = r.relnamespace
WHERE @extschema@.spind_may_read(c.relid, ARRAY[c.attnum]);
COMMENT ON VIEW @extschema@.spind_sketches IS 'the indexed columns that the current role may read';

CREATE OR REPLACE FUNCTION @extschema@.spind_joinable(rel regclass, columns text[], k integer DEFAULT 10)
RETURNS TABLE (rank integer, ref_schema text, ref_table text, ref_columns text[],
               containment float8, is_exact boolean, basis text, direction text, coverage float8,
               sql text)
LANGUAGE c STABLE PARALLEL UNSAFE ROWS 10 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_joinable(regclass, text[], integer) IS
    'the k likeliest places to join these columns to, each with its join';

CREATE OR REPLACE FUNCTION @extschema@.spind_search(example jsonb, k integer DEFAULT 10)
RETURNS TABLE (rank integer, score float8, tables text[], sql text, schemas text[], unmatched text[],
               reproduced float8)
LANGUAGE c STABLE PARALLEL UNSAFE ROWS 10 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_search(jsonb, integer) IS
    'the k best queries that yield more data in the shape of a JSON example';

CREATE OR REPLACE FUNCTION @extschema@.spind_search_table(rel regclass, k integer DEFAULT 10)
RETURNS TABLE (rank integer, score float8, tables text[], sql text, schemas text[], unmatched text[],
               reproduced float8)
LANGUAGE c VOLATILE PARALLEL UNSAFE ROWS 10 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_search_table(regclass, integer) IS
    'the k best queries that yield more rows like those of a table or view';
