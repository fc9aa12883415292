-- The search index.  Sketches reveal values, so these tables are private: only the library reads
-- and writes them, as their owner, and it shows a role only what comes from columns that the role
-- may read at that moment.  They can be computed again, so pg_dump leaves them out.
--
-- Arrays of hashes are in ascending order as unsigned numbers.  src/search/sketch.h has the rest.

CREATE TABLE spind_indexed_table (
    relid       oid PRIMARY KEY,
    state       bigint NOT NULL,
    attnums     smallint[] NOT NULL,
    indexed_at  timestamptz NOT NULL
);
COMMENT ON TABLE spind_indexed_table IS
    'internal: the state in which each table was last indexed, and the columns that were readable';

CREATE TABLE spind_indexed_column (
    relid           oid,
    attnum          smallint,
    column_name     text NOT NULL,
    table_name      text NOT NULL,
    table_rows      bigint NOT NULL,
    domain_id       bigint NOT NULL,    -- 0 if the column has no values
    value_class     oid NOT NULL,
    value_rows      bigint NOT NULL,
    distinct_values float8 NOT NULL,
    lowest          float8,
    highest         float8,
    is_whole        boolean,
    digest          bigint NOT NULL,    -- of its hashes
    PRIMARY KEY (relid, attnum)
);
CREATE INDEX spind_indexed_column_domain ON spind_indexed_column (domain_id);
COMMENT ON TABLE spind_indexed_column IS 'internal: the outline and the domain of each indexed column';

CREATE TABLE spind_sketch (
    relid       oid,
    attnum      smallint,
    hashes      integer[] NOT NULL,
    is_complete boolean NOT NULL,
    steps       float8[] NOT NULL,
    shares      float4[] NOT NULL,
    PRIMARY KEY (relid, attnum)
);
COMMENT ON TABLE spind_sketch IS 'internal: the lowest hashes and the histogram of each indexed column';

CREATE TABLE spind_domain (
    id                  bigint PRIMARY KEY,
    value_class         oid NOT NULL,
    size_class          integer NOT NULL,
    founder             integer[] NOT NULL,
    founder_is_complete boolean NOT NULL,
    hashes              integer[] NOT NULL,
    is_complete         boolean NOT NULL
);
CREATE INDEX spind_domain_postings ON spind_domain USING gin ((hashes[1:1024]));
CREATE INDEX spind_domain_size ON spind_domain (size_class);
COMMENT ON TABLE spind_domain IS 'internal: the union of the sketches of columns that overlap';

-- Row security with no policy also keeps out the members of pg_read_all_data.  Hashes do not
-- compress, and statistics on them would only cost time.
ALTER TABLE spind_indexed_table ENABLE ROW LEVEL SECURITY;
ALTER TABLE spind_indexed_column ENABLE ROW LEVEL SECURITY;
ALTER TABLE spind_sketch ENABLE ROW LEVEL SECURITY,
    ALTER hashes SET STORAGE EXTERNAL, ALTER hashes SET STATISTICS 0,
    ALTER steps SET STORAGE EXTERNAL, ALTER steps SET STATISTICS 0,
    ALTER shares SET STORAGE EXTERNAL, ALTER shares SET STATISTICS 0;
ALTER TABLE spind_domain ENABLE ROW LEVEL SECURITY,
    ALTER hashes SET STORAGE EXTERNAL, ALTER hashes SET STATISTICS 0,
    ALTER founder SET STORAGE MAIN, ALTER founder SET STATISTICS 0;
ALTER INDEX spind_domain_postings ALTER 1 SET STATISTICS 0;

-- A table is taken to be unchanged while its files, its columns and the server's count of the rows
-- written to it stay the same.  The count includes this session's writes that are not reported
-- yet, and starts again when the statistics are reset, as after a crash.
CREATE FUNCTION spind_store_state(rel oid, file oid) RETURNS text
LANGUAGE sql VOLATILE
RETURN file::text || ' ' || (pg_stat_get_tuples_inserted(rel) + pg_stat_get_xact_tuples_inserted(rel)
                             + pg_stat_get_tuples_updated(rel) + pg_stat_get_xact_tuples_updated(rel)
                             + pg_stat_get_tuples_deleted(rel) + pg_stat_get_xact_tuples_deleted(rel))::text;
COMMENT ON FUNCTION spind_store_state(oid, oid) IS 'internal: changes when a table''s rows do';

CREATE FUNCTION spind_table_states(schema_id oid)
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
                       # hashoidextended(attcollation, attnum)) AS columns
        FROM pg_attribute JOIN listed ON oid = attrelid WHERE attnum > 0 GROUP BY attrelid)
    SELECT c.oid,
           hashtextextended(concat_ws('/', c.relname, d.columns,
               CASE c.relkind WHEN 'r' THEN spind_store_state(c.oid, c.relfilenode)
                   ELSE (SELECT string_agg(spind_store_state(p.oid, p.relfilenode), ',' ORDER BY p.oid)
                         FROM spind_partition_tree(c.oid) p) END,
               (SELECT concat(extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time()), '/',
                              extract(epoch FROM pg_stat_get_db_stat_reset_time(oid)),
                              CASE WHEN NOT current_setting('track_counts')::boolean
                                   THEN extract(epoch FROM clock_timestamp()) END)
                FROM pg_database WHERE datname = current_database())), 0),
           coalesce(d.attnums, '{}')
    FROM listed c JOIN described d ON d.attrelid = c.oid;
END;
COMMENT ON FUNCTION spind_table_states(oid) IS
    'internal: for each table of a schema, a number that changes when the table does';

CREATE FUNCTION spind_index(schema text DEFAULT pg_catalog.current_schema(),
                            force boolean DEFAULT false)
RETURNS TABLE (tables_read bigint, tables_unchanged bigint, tables_forgotten bigint,
               columns_read bigint, rows_read bigint)
LANGUAGE c VOLATILE PARALLEL UNSAFE ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION spind_index(text, boolean) IS
    'build or refresh the search index of a schema; with force, read unchanged tables too';

CREATE VIEW spind_sketches WITH (security_barrier) AS
SELECT n.nspname::text COLLATE "default" AS schema_name,
       r.relname::text COLLATE "default" AS table_name,
       a.attname::text COLLATE "default" AS column_name,
       c.value_rows, c.distinct_values::bigint, c.lowest, c.highest, t.indexed_at
FROM spind_indexed_column c
JOIN spind_indexed_table t USING (relid)
JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.relid, c.attnum) AND NOT a.attisdropped
JOIN pg_class r ON r.oid = c.relid
JOIN pg_namespace n ON n.oid = r.relnamespace
WHERE spind_may_read(c.relid, ARRAY[c.attnum]);
COMMENT ON VIEW spind_sketches IS 'the indexed columns that the current role may read';
GRANT SELECT ON spind_sketches TO PUBLIC;
