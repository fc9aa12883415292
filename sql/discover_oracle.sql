-- Compares spind_discover with the definitions, written in plain SQL, on seeded random tables.
-- The oracle counts every pair of column lists by brute force and prunes nothing.
SET client_min_messages = warning;
SET jit = off;
CREATE SCHEMA oracle;
SET search_path = oracle, public;

CREATE FUNCTION below(n int) RETURNS int LANGUAGE sql AS 'SELECT floor(random() * n)::int';
CREATE FUNCTION pick(choices anyarray) RETURNS anyelement LANGUAGE sql
AS 'SELECT choices[1 + below(cardinality(choices))]';
CREATE TYPE word AS ENUM ('w0', 'w1', 'w2', 'w3', 'w4', 'w5', 'w6');
CREATE DOMAIN quantity AS bigint;

-- How a small number v is spelled in a column, and the types that can hold that spelling.
CREATE TABLE families (family int, spelling text, types text[]);
INSERT INTO families VALUES
    (0, $$v - 1$$, '{int2,int4,int8,quantity,"numeric(5,2)",float4,text,char(4)}'),
    (1, $$v - 1$$, '{int4,int8,numeric,float8,varchar}'),
    (2, $$trim_scale(v / 2.0)$$, '{numeric,"numeric(5,2)",float4,float8,text}'),
    (3, $$'w' || v$$, '{text,varchar,char(4),name,word}'),
    (4, $$md5(v::text)::uuid$$, '{uuid,text}'),
    (5, $$date '2024-02-27' + v$$, '{date,timestamp}');

-- The keys that the tables declare, each as the names of its columns.
CREATE TABLE declared (tbl text, columns text[]);

-- The tables draw their rows from one small pool, so that combinations of columns match too, and
-- add stray values and nulls.  Column cN holds field N of the pool.  Table t5 is empty.
CREATE PROCEDURE make_tables() LANGUAGE plpgsql AS $$
DECLARE
    family_of int[] := ARRAY(SELECT below(6) FROM generate_series(1, 4));
    pool int[] := ARRAY(SELECT ARRAY[below(2), below(3), below(4), i % 6]
                        FROM generate_series(1, 8) i);
    tbl text;
    columns text;
    key text[];
BEGIN
    DROP SCHEMA IF EXISTS sample CASCADE;
    CREATE SCHEMA sample;
    TRUNCATE declared;
    FOREACH tbl IN ARRAY '{t1,t2,t3,t4,t5}'::text[] LOOP
        SELECT string_agg(format(
                   '(SELECT (%s)::text::%s FROM (SELECT CASE WHEN random() < %s THEN NULL
                     WHEN random() < %s THEN below(7) ELSE $1[r][%s] END) s (v)) AS c%5$s',
                   spelling, pick(types), pick('{0,0,0,0,0,0,0,0.1,0.1,0.2,0.5,1}'::float8[]),
                   pick('{0,0,0.1,0.2}'::float8[]), field), ', ' ORDER BY random())
        INTO columns
        FROM generate_series(1, 4) field JOIN families ON family = family_of[field];
        EXECUTE format('CREATE TABLE sample.%s AS SELECT %s
                        FROM (SELECT 1 + below(8) AS r FROM generate_series(1, $2)) s',
                       tbl, columns)
        USING pool, CASE tbl WHEN 't5' THEN 0 ELSE pick('{1,4,5,7,10,20,30}'::int[]) END;

        CONTINUE WHEN below(3) > 0;
        key := ARRAY(SELECT 'c' || i FROM generate_series(1, 4) i ORDER BY random()
                     LIMIT 1 + below(4));
        EXECUTE format('DELETE FROM sample.%1$s WHERE ctid NOT IN (
                            SELECT min(ctid) FROM sample.%1$s GROUP BY %2$s);
                        CREATE UNIQUE INDEX ON sample.%1$s (%2$s)', tbl, array_to_string(key, ','));
        INSERT INTO declared VALUES (tbl, key);
    END LOOP;
END $$;

-- Equal values get equal strings.  A number that text cannot equal gets a mark.
CREATE FUNCTION canonical(value text, class text) RETURNS text LANGUAGE sql AS $$
    SELECT CASE
        WHEN class = 'timestamp' THEN value::timestamp::text
        WHEN class <> 'number' THEN value
        WHEN value::numeric % 1 = 0 THEN value::numeric::bigint::text
        ELSE '#' || trim_scale(value::numeric)
    END $$;

-- Every ordered list of columns, with its tuples.
CREATE TABLE sides (side int, tbl text, columns text[], classes text[], in_order boolean);
CREATE TABLE tuples (side int, tuple text[], has_null boolean, rows bigint);
-- Every candidate, with the dependent rows and tuples that have no match.
CREATE TABLE misses (dep int, ref int, has_null boolean, rows bigint, tuples bigint);
CREATE TABLE candidates (dep int, ref int, projections int[], id int);
CREATE TABLE keys (tbl text, columns text[]);

CREATE PROCEDURE count_everything(compare text) LANGUAGE plpgsql AS $$
DECLARE
    col record;
BEGIN
    TRUNCATE sides, tuples, misses, candidates, keys;
    CREATE TEMP TABLE cols AS
    SELECT relname::text AS tbl, attname::text AS name, attnum, CASE
        WHEN compare = 'text' THEN 'text'
        WHEN typcategory = 'N' THEN 'number'
        WHEN typcategory = 'D' THEN 'timestamp'
        WHEN typname = 'uuid' THEN 'uuid'
        ELSE 'text' END AS class
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = atttypid
    WHERE relnamespace = 'sample'::regnamespace AND relkind = 'r' AND attnum > 0;

    CREATE TEMP TABLE cells (tbl text, name text, row_id tid, value text COLLATE "C");
    FOR col IN TABLE cols LOOP
        EXECUTE format('INSERT INTO cells SELECT $1, $2, ctid, canonical(%s::text, $3)
                        FROM sample.%s', col.name, col.tbl) USING col.tbl, col.name, col.class;
    END LOOP;

    INSERT INTO sides
    WITH RECURSIVE list AS (
        SELECT tbl, ARRAY[name] COLLATE "C" AS columns, ARRAY[class] AS classes, true AS in_order,
               attnum
        FROM cols
        UNION ALL
        SELECT tbl, columns || name, classes || class, in_order AND c.attnum > l.attnum, c.attnum
        FROM list l JOIN cols c USING (tbl) WHERE name <> ALL (columns))
    SELECT row_number() OVER (), tbl, columns, classes, in_order FROM list;

    INSERT INTO tuples
    SELECT side, tuple, array_position(tuple, NULL) IS NOT NULL, count(*)
    FROM (SELECT side, array_agg(value ORDER BY place) AS tuple
          FROM sides CROSS JOIN unnest(columns) WITH ORDINALITY c (name, place)
          JOIN cells USING (tbl, name) GROUP BY side, row_id) r
    GROUP BY side, tuple;
    ANALYZE sides, tuples;

    CREATE TEMP TABLE pairs AS
    SELECT row_number() OVER ()::int AS id, d.side AS dep, r.side AS ref, d.tbl || r.tbl AS tables,
           ARRAY(SELECT x || y FROM unnest(d.columns, r.columns) p (x, y)) AS column_pairs
    FROM sides d JOIN sides r ON cardinality(d.columns) = cardinality(r.columns)
    WHERE d.in_order AND NOT (d.tbl = r.tbl AND d.columns && r.columns)
      AND NOT EXISTS (SELECT FROM unnest(d.classes, r.classes) p (x, y)
                      WHERE x <> y AND NOT ('text' IN (x, y) AND 'timestamp' NOT IN (x, y)));
    -- Each bit mask picks one projection; all bits set picks the candidate itself.
    INSERT INTO candidates
    SELECT p.dep, p.ref, array_agg(q.id), p.id
    FROM pairs p CROSS JOIN generate_series(1, (1 << cardinality(p.column_pairs)) - 1) mask
    JOIN pairs q ON q.tables = p.tables AND q.column_pairs = ARRAY(
        SELECT pair FROM unnest(p.column_pairs) WITH ORDINALITY u (pair, place)
        WHERE mask & (1 << place::int - 1) > 0)
    GROUP BY p.dep, p.ref, p.id;

    -- Arrays are equal when their nulls are in the same places, as 'constant' wants.
    INSERT INTO misses
    SELECT dep, ref, d.has_null, sum(d.rows), count(*)
    FROM candidates JOIN tuples d ON d.side = dep
    WHERE NOT EXISTS (SELECT FROM tuples r WHERE r.side = ref AND r.tuple = d.tuple)
    GROUP BY dep, ref, d.has_null;

    INSERT INTO keys
    WITH unique_sides AS (
        SELECT tbl, columns FROM sides JOIN tuples USING (side)
        WHERE in_order AND cardinality(columns) <= 3 AND NOT has_null
          AND tbl NOT IN (SELECT tbl FROM declared)
        GROUP BY tbl, columns HAVING max(rows) = 1)
    SELECT * FROM unique_sides u
    WHERE NOT EXISTS (SELECT FROM unique_sides part WHERE part.tbl = u.tbl
                      AND part.columns <@ u.columns AND part.columns <> u.columns)
    UNION ALL TABLE declared;
    ANALYZE candidates, misses, keys;
    DROP TABLE cols, cells, pairs;
END $$;

CREATE TYPE result AS (
    dep_table text, dep_columns text[], ref_table text, ref_columns text[], arity int,
    coverage float8, total bigint, violations bigint, dep_distinct bigint, ref_distinct bigint,
    ref_is_unique boolean, is_maximal boolean);

CREATE FUNCTION by_definition(threshold float8, max_arity int, search text, nulls text,
                              duplicates text, include_empty boolean) RETURNS SETOF result
LANGUAGE sql SET enable_nestloop = off AS $$
    WITH side AS MATERIALIZED (
        SELECT side, tbl, columns,
               coalesce(sum(rows) FILTER (WHERE is_value), 0) AS rows,
               count(*) FILTER (WHERE is_value) AS tuples,
               coalesce(sum(rows) FILTER (WHERE NOT is_value), 0) AS null_rows
        FROM sides LEFT JOIN (SELECT *, nulls = 'constant' OR NOT has_null AS is_value
                              FROM tuples) t USING (side)
        GROUP BY side, tbl, columns),
    missed AS (
        SELECT dep, ref, sum(CASE duplicates WHEN 'aware' THEN rows ELSE tuples END) AS n
        FROM misses WHERE nulls = 'constant' OR NOT has_null GROUP BY dep, ref),
    counted AS (
        SELECT id, projections, d.tbl AS dep_table, d.columns AS dep_columns, r.tbl AS ref_table,
               r.columns AS ref_columns, cardinality(d.columns) AS arity,
               CASE duplicates WHEN 'aware' THEN d.rows ELSE d.tuples END + CASE
                   WHEN nulls = 'ignore' THEN 0
                   WHEN nulls = 'subset' AND duplicates = 'unaware' THEN least(d.null_rows, 1)
                   ELSE d.null_rows END AS total,
               coalesce(n, 0) + CASE nulls WHEN 'unique' THEN d.null_rows ELSE 0 END AS violations,
               d.tuples AS dep_distinct, d.null_rows, r.tuples AS ref_distinct,
               r.rows > 0 AND r.rows = r.tuples AS ref_is_unique
        FROM candidates JOIN side d ON d.side = dep JOIN side r ON r.side = ref
        LEFT JOIN missed USING (dep, ref)),
    holding AS MATERIALIZED (
        SELECT *, (total - violations)::float8 / total::float8 AS coverage FROM counted
        WHERE CASE WHEN dep_distinct > 0
                   THEN (total - violations)::float8 / total::float8 >= threshold END),
    reported AS (
        SELECT id, projections, dep_table, dep_columns, ref_table, ref_columns, arity, coverage,
               total, violations, dep_distinct, ref_distinct, ref_is_unique
        FROM holding WHERE projections <@ ARRAY(SELECT id FROM holding)
        UNION ALL
        SELECT id, projections, dep_table, dep_columns, ref_table, ref_columns, arity, 1,
               0, 0, 0, ref_distinct, ref_is_unique
        FROM counted
        WHERE include_empty AND arity = 1 AND dep_distinct = 0
          AND (nulls <> 'unique' OR null_rows = 0)),
    searched AS MATERIALIZED (
        SELECT * FROM reported
        WHERE arity <= coalesce(max_arity, arity)
          AND (search IN ('all', 'auto') OR search = 'auto, no budget' AND arity = 1
               OR EXISTS (SELECT FROM keys WHERE tbl = ref_table AND ref_columns <@ columns)))
    SELECT dep_table, dep_columns, ref_table, ref_columns, arity, coverage, total::bigint,
           violations::bigint, dep_distinct, ref_distinct, ref_is_unique,
           id NOT IN (SELECT unnest(array_remove(projections, id)) FROM searched)
    FROM searched $$;

-- Settings that must not change any result.
CREATE TABLE tunings (tuning int, settings jsonb);
INSERT INTO tunings
SELECT row_number() OVER () - 1, '{"max_workers": 0, "min_parallel_values": 0, "work_mem": "256MB",
    "chunk_rows": 65536, "merge_fan_in": 1024, "early_stop": true}' || changes
FROM unnest(ARRAY[
    '{}',
    '{"max_workers": 2}',
    '{"chunk_rows": 1, "merge_fan_in": 2, "work_mem": "1MB"}',
    '{"chunk_rows": 7, "early_stop": false}',
    '{"chunk_rows": 3, "merge_fan_in": 3}',
    '{"max_workers": 3, "chunk_rows": 2, "merge_fan_in": 2}',
    '{"work_mem": "1MB"}']::jsonb[]) changes;

CREATE TABLE checks (seed int, tuning int, compare text, nulls text, duplicates text, search text,
                     threshold float8, max_arity int, include_empty boolean,
                     wanted result[], found result[]);

-- One set of tables, under every null mode and duplicate mode; the other arguments vary at random.
CREATE PROCEDURE check_seed(seed int, compare text) LANGUAGE plpgsql AS $$
DECLARE
    c checks;
BEGIN
    PERFORM setseed(1.0 / seed);
    CALL make_tables();
    CALL count_everything(compare);
    FOR c IN
        SELECT seed, below(7), compare, nulls, duplicates,
               pick(CASE WHEN keys_only THEN '{keys,keys,"auto, no budget"}'::text[]
                         ELSE '{all,auto}' END),
               pick('{0.3,0.5,0.6,0.75,0.8,0.9,1}'::float8[]),
               pick('{1,2,3,NULL,NULL,NULL,NULL,NULL}'::int[]), below(3) = 0
        FROM unnest('{ignore,subset,constant,unique}'::text[]) nulls,
             unnest('{aware,unaware}'::text[]) duplicates, unnest('{f,t}'::boolean[]) keys_only
        ORDER BY nulls, duplicates, keys_only OFFSET 0
    LOOP
        PERFORM set_config('spind.' || key, value, true)
        FROM tunings, jsonb_each_text(settings) WHERE tuning = c.tuning;
        PERFORM set_config('spind.search_budget',
                           CASE c.search WHEN 'auto, no budget' THEN '0' ELSE '100000' END, true);
        c.wanted := ARRAY(SELECT d FROM by_definition(c.threshold, c.max_arity, c.search, c.nulls,
                                                      c.duplicates, c.include_empty) d ORDER BY 1);
        c.found := ARRAY(
            SELECT (dep_table, dep_columns, ref_table, ref_columns, arity, coverage, total,
                    violations, dep_distinct, ref_distinct, ref_is_unique, is_maximal)::result
            FROM spind_discover('sample', c.threshold, c.max_arity, split_part(c.search, ',', 1),
                                c.nulls, c.duplicates, compare,
                                include_empty => c.include_empty, store => false)
            ORDER BY 1);
        INSERT INTO checks SELECT c.*;
    END LOOP;
END $$;

SELECT format('CALL check_seed(%s, %L)', seed, CASE seed % 3 WHEN 0 THEN 'text' ELSE 'value' END)
FROM generate_series(1, 8) seed \gexec

-- No call may differ.
SELECT seed, tuning, compare, nulls, duplicates, search, threshold, max_arity, include_empty,
       (SELECT unnest(wanted) EXCEPT ALL SELECT unnest(found) LIMIT 1) AS a_missing_row,
       (SELECT unnest(found) EXCEPT ALL SELECT unnest(wanted) LIMIT 1) AS a_wrong_row
FROM checks WHERE found <> wanted;

-- The comparison proves something only if every mode and tuning met every kind of result.
SELECT option, value, bool_or(arity > 2) AS ternary, bool_or(arity > 1 AND violations > 0) AS partial,
       bool_or(arity > 1 AND ref_is_unique) AS into_unique, bool_or(total = 0) AS empty
FROM checks, unnest(wanted),
     LATERAL (VALUES ('compare', compare), ('nulls', nulls), ('duplicates', duplicates),
                     ('search', search), ('tuning', tuning::text)) o (option, value)
GROUP BY option, value ORDER BY option, value;

DROP SCHEMA sample, oracle CASCADE;
