-- Joins in views and functions as evidence.  test/t/workload.pl covers pg_stat_statements.
SET client_min_messages = warning;
\pset format unaligned
\pset tuples_only on
CREATE SCHEMA workload;
CREATE SCHEMA workload_other;
SET search_path = workload, public;

CREATE FUNCTION side(rel oid, attnums smallint[]) RETURNS text
RETURN (SELECT format('%s(%s)', rel::regclass, string_agg(attname, ', ' ORDER BY n))
        FROM unnest(attnums) WITH ORDINALITY u(attnum, n) JOIN pg_attribute USING (attnum)
        WHERE attrelid = rel);
-- Runs discovery, and lists what a join speaks for.
CREATE FUNCTION joined() RETURNS SETOF text LANGUAGE sql AS $$
    SELECT count(*) FROM spind_discover('{workload, workload_other}'::text[], label => 'workload');
    SELECT format('%s -> %s%s: %s', side(dep_relid, dep_attnums), side(ref_relid, ref_attnums),
                  CASE WHEN score < 0.85 THEN ', not high' END, reason) COLLATE "C"
    FROM spind_internal.evidence, unnest(reasons) reason
    WHERE label = 'workload' AND reason ~ 'join' ORDER BY 1;
$$;
-- Makes the table "t" anew.  Each column has values that fit red and blue alike.
CREATE PROCEDURE start(VARIADIC columns text[]) LANGUAGE plpgsql AS $$
DECLARE
    old regprocedure;
BEGIN
    DROP TABLE IF EXISTS t CASCADE;
    FOR old IN SELECT oid FROM pg_proc WHERE pronamespace = 'workload'::regnamespace AND proname ~ '^f\d' LOOP
        EXECUTE format('DROP FUNCTION %s', old);
    END LOOP;
    EXECUTE format('CREATE TABLE t AS SELECT %s FROM generate_series(1, 200) i',
                   (SELECT string_agg(format('1 + (i * 7 + %s) %% 30 AS %I', n, name), ', ')
                    FROM unnest(columns) WITH ORDINALITY u(name, n)));
END $$;
CREATE TABLE red (gone int, id int PRIMARY KEY, size int);
ALTER TABLE red DROP gone;
CREATE TABLE blue (id int PRIMARY KEY, size int);
INSERT INTO red SELECT generate_series(1, 30), 1000;
INSERT INTO blue SELECT generate_series(1, 30), 2000;

-- Views.  Each column references red, but for those that start with "no".
CALL start('grouped', 'stacked', 'materialized', 'scalar', 'either', 'or', 'undistinct', 'atomic', 'merged',
           'returned', 'no_less', 'no_sum', 'no_distinct');
SELECT joined();
CREATE VIEW v1 AS
SELECT 1 FROM (SELECT grouped, count(*) FROM t GROUP BY grouped) g JOIN red ON red.id = g.grouped;
CREATE VIEW v2 (x, y) AS SELECT stacked, materialized FROM t;
CREATE VIEW v3 AS SELECT x AS z FROM v2 GROUP BY x;
CREATE VIEW reds AS SELECT size, id AS z FROM red;
CREATE VIEW v4 AS SELECT 1 FROM v3 JOIN reds USING (z);
CREATE MATERIALIZED VIEW v5 AS SELECT 1 FROM v2 WHERE y IN (SELECT z FROM reds) WITH NO DATA;
CREATE VIEW v6 AS SELECT 1 FROM t WHERE scalar = (SELECT id FROM red LIMIT 1);
CREATE VIEW v7 AS SELECT 1 FROM t JOIN red ON id = either OR id = "or";
CREATE VIEW v8 AS SELECT 1 FROM t JOIN red ON id IS NOT DISTINCT FROM undistinct;
CREATE VIEW v9 AS
SELECT 1 FROM t, red WHERE no_less < id AND no_sum + 1 = id AND no_distinct IS DISTINCT FROM id;
CREATE FUNCTION f1() RETURNS void BEGIN ATOMIC
    UPDATE red SET size = 0 FROM t WHERE "atomic" = id;
    DELETE FROM t USING reds WHERE merged = z;
END;
CREATE FUNCTION f2() RETURNS bigint RETURN (SELECT count(*) FROM t JOIN red ON returned = id);
-- Views may form a cycle.
CREATE VIEW v10 AS SELECT no_sum FROM t;
CREATE VIEW v11 AS SELECT * FROM v10;
CREATE OR REPLACE VIEW v10 AS SELECT no_sum FROM t UNION SELECT * FROM v11;
SELECT joined();

-- Names that look like parts of a stored tree, and constants whose bytes are in it.
CALL start('colon', 'null', 'brackets', 'collated', 'chained');
CREATE VIEW v1 AS
SELECT '{(:'::text AS "VAR", colon AS ":resjunk", "null" AS "<>", brackets AS "a) {b\ ""c" FROM t;
CREATE FUNCTION f1() RETURNS void LANGUAGE sql AS $$
    SELECT FROM v1 JOIN red ON id = ":resjunk" OR id = "<>" OR id = "a) {b\ ""c";
$$;
CREATE VIEW v2 AS SELECT 1 FROM t JOIN red ON collated::text COLLATE "C" = id::text;
-- A long list or sum hides nothing.
DO $$ BEGIN
    EXECUTE format('CREATE FUNCTION f2() RETURNS void LANGUAGE sql AS %L',
                   format('SELECT 1%s FROM t JOIN red ON id = chained WHERE size IN (1%s)',
                          repeat(' + 1', 5000), repeat(', 1', 50000)));
END $$;
SELECT joined();

-- SQL as text.
CALL start('Quoted', 'comma', 'in', 'any', 'exists', 'cte', 'star', 'using', 'natural', 'lateral', 'cast',
           'union', 'update', 'delete', 'insert', 'merge', 'aliased', 'viewed', 'filtered', 'no_shadowed',
           'no_inner', 'no_parameter', 'no_unknown', 'no_ambiguous', 'no_text', 'no_assigned');
CREATE TABLE twin AS SELECT * FROM blue;
CREATE TABLE workload_other.twin AS SELECT * FROM blue;
SET check_function_bodies = off;
CREATE FUNCTION f1(no_parameter int) RETURNS void LANGUAGE sql AS $$
    SELECT "t"."Quoted" FROM "t" INNER JOIN "red" T3 ON ("t"."Quoted" = T3."id") WHERE T3."size" = $1;
    SELECT FROM workload.t, workload.red WHERE workload.t.comma = id;
    SELECT FROM t WHERE "in" NOT IN (SELECT U0."id" FROM red U0);
    SELECT FROM t WHERE "any" = ANY (SELECT id FROM red);
    SELECT EXISTS (SELECT FROM red WHERE id = "exists") FROM t;
    WITH a (x) AS (SELECT cte FROM t), b AS (SELECT x AS y FROM a) SELECT FROM b JOIN red ON id = y;
    SELECT FROM (SELECT * FROM t) s LEFT JOIN (SELECT r.* FROM red r) p (x) ON p.x = s.star;
    SELECT FROM (SELECT "using" AS id FROM t) s JOIN red USING (id);
    SELECT FROM (SELECT "natural" AS id FROM t) s NATURAL JOIN red;
    SELECT FROM t, LATERAL (SELECT FROM red WHERE id = "lateral") s;
    SELECT FROM t JOIN red ON "cast"::text COLLATE "C" = CAST(id AS text);
    SELECT 1 UNION ALL SELECT 1 FROM t JOIN red ON "union" = id;
    UPDATE t SET no_assigned = id FROM red WHERE id = "update";
    DELETE FROM t USING red WHERE id = "delete";
    INSERT INTO blue SELECT red.* FROM red JOIN t ON id = "insert";
    MERGE INTO red USING t ON id = merge WHEN MATCHED THEN DELETE;
    SELECT FROM (t CROSS JOIN generate_series(1, 2)) j JOIN red ON j.aliased = red.id;
    SELECT FROM t JOIN reds ON z = viewed;
    SELECT FROM t JOIN red ON filtered = id AND no_text = size;
    WITH red AS (SELECT 1 AS id) SELECT FROM t JOIN red ON id = no_shadowed;
    SELECT FROM red WHERE EXISTS (SELECT FROM t, elsewhere WHERE no_inner = id);
    SELECT FROM red WHERE id = no_parameter;
    SELECT FROM t JOIN elsewhere.red ON id = no_unknown;
    SELECT FROM t JOIN twin ON id = no_ambiguous;
    SELECT 'SELECT FROM t JOIN red ON id = no_text'; -- SELECT FROM t JOIN red ON id = no_text
$$;
SELECT joined();
DROP TABLE twin, workload_other.twin;

-- PL/pgSQL and triggers.
CALL start('new', 'old', 'listed', 'transition', 'into', 'looped', 'variable', 'record', 'cursor', 'returned',
           'assigned', 'no_disabled', 'no_replaced', 'no_dynamic');
CREATE FUNCTION f1() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE red SET size = size + 1 WHERE id = NEW.new;
    IF TG_OP = 'DELETE' THEN
        PERFORM FROM red r WHERE r.id = OLD.old FOR UPDATE;
    ELSIF NEW.listed NOT IN (SELECT id FROM red) THEN
        RAISE 'no such row';
    END IF;
END $$;
CREATE TRIGGER a AFTER UPDATE ON t FOR EACH ROW EXECUTE FUNCTION f1();
CREATE FUNCTION f2() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN PERFORM FROM added JOIN red ON id = transition; END $$;
CREATE TRIGGER b AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION f2();
CREATE FUNCTION f3() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN PERFORM FROM red WHERE id = NEW.no_disabled; END $$;
CREATE TRIGGER c AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION f3();
ALTER TABLE t DISABLE TRIGGER c;
CREATE FUNCTION f4() RETURNS SETOF int LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
    began timestamp with time zone := now();
    c CURSOR FOR SELECT FROM t JOIN red ON id = "cursor";
    a int; b int; r record;
BEGIN
    SELECT 1, 2 INTO STRICT a, r.x FROM t JOIN red ON id = "into";
    SELECT this is no SQL;
    <<each>> FOR r IN SELECT t.* FROM t JOIN red ON id = looped LOOP
        DELETE FROM red WHERE id = r.record;
    END LOOP;
    SELECT variable, no_replaced FROM t INTO a, b;
    SELECT 1 INTO b;
    PERFORM FROM red WHERE id = a OR id = b;
    a := (SELECT count(*) FROM t JOIN red ON id = assigned);
    EXECUTE 'SELECT FROM t JOIN red ON id = no_dynamic';
    RETURN QUERY WITH s AS (SELECT returned FROM t) SELECT id FROM s JOIN red ON id = returned;
END $$;
SELECT joined();

-- A composite join counts whole, and a part of it not at all.  A table can be joined to itself.
CALL start('a', 'b', 'c', 'd', 'no_e', 'no_f', 'no_g', 'no_h');
CREATE TABLE grid (x int, y int, note text, PRIMARY KEY (x, y));
INSERT INTO grid SELECT * FROM generate_series(1, 30) x, generate_series(1, 30) y;
CREATE TABLE tree (realm int, n int, up int, PRIMARY KEY (realm, n));
INSERT INTO tree SELECT realm, n, nullif(n / 2, 0) FROM generate_series(1, 3) realm, generate_series(1, 40) n;
CREATE FUNCTION f1() RETURNS void LANGUAGE sql AS $$
    SELECT FROM t JOIN grid ON a = y WHERE b = x;
    SELECT FROM t WHERE (c, d) IN (SELECT x, y FROM grid);
    SELECT FROM t JOIN grid one ON no_e = one.x JOIN grid other ON no_f = other.y;
    SELECT FROM t JOIN grid ON no_g = x OR no_h = y;
    WITH RECURSIVE below AS (SELECT * FROM tree UNION SELECT c.* FROM tree c JOIN below p ON (c.realm, c.up) = (p.realm, p.n))
    SELECT FROM below;
$$;
SELECT joined();
-- Only the join proposes this one: a column that does not hold alone, under a name that says nothing.
CREATE TABLE marks AS
SELECT CASE WHEN i <= 100 THEN i % 30 + 1 ELSE -i END AS p, CASE WHEN i <= 100 THEN i % 29 + 1 END AS q
FROM generate_series(1, 200) i;
CREATE VIEW v1 AS SELECT 1 FROM marks JOIN grid ON (p, q) = (x, y);
SELECT * FROM joined() line WHERE line ~ 'marks';
DROP TABLE grid, tree, marks CASCADE;

-- Nothing that a body says makes a run fail, speak, or take long.
CALL start('a');
CREATE FUNCTION f1() RETURNS void LANGUAGE sql AS $$ SELECT 'unended $$;
CREATE FUNCTION f2() RETURNS void LANGUAGE plpgsql AS $$ SELECT "unended $$;
CREATE FUNCTION f3() RETURNS void LANGUAGE plpgsql AS $$ FOR IN SELECT 1 INTO a. $$;
CREATE FUNCTION f4() RETURNS void LANGUAGE sql AS '';
CREATE FUNCTION f5() RETURNS void BEGIN ATOMIC END;
DO $$
DECLARE
    body text;
    n int := 5;
BEGIN
    FOREACH body IN ARRAY ARRAY[
        'CREATE GLOBAL TEMPORARY TABLE ' || repeat('long', 30) || ' ()',
        'SELECT ' || repeat('(', 50000) || '1' || repeat(')', 50000),
        'SELECT 1' || repeat('+1', 100000),
        'SELECT 1' || repeat(' UNION SELECT 1', 50000),
        'SELECT FROM t' || repeat(' NATURAL JOIN t', 50000),
        'WITH s AS (SELECT * FROM t) ' || repeat('SELECT *, * FROM (', 100) || 'TABLE s' || repeat(') s', 100),
        repeat('WITH RECURSIVE s AS (', 100) || 'SELECT' || repeat(') SELECT', 100),
        'SELECT FROM t JOIN red ON a = id WHERE now() > timestamp $1 - interval $2 AND extract($3 FROM now()) = $4']
    LOOP
        n := n + 1;
        EXECUTE format('CREATE FUNCTION f%s() RETURNS void LANGUAGE sql AS %L', n, body);
    END LOOP;
END $$;
SELECT joined();

-- A join of a column that points to several tables does not make it a plain key.
CALL start('subject_id');
ALTER TABLE t ADD subject_type text;
UPDATE t SET subject_type = CASE WHEN subject_id % 3 = 0 THEN 'Blue' ELSE 'Red' END;
CREATE VIEW v1 AS SELECT 1 FROM t JOIN red ON subject_id = id AND subject_type = 'Red';
SELECT count(*) > 0 FROM joined();
SELECT ref_table, condition, confidence FROM spind_fk_suggestions
WHERE label = 'workload' AND dep_table = 't' ORDER BY 1, 2;

-- A join outweighs all that speaks against a few small numbers under an odd name, even among many
-- tables whose other references are well named.
CALL start('red_id', 'blue_id');
ALTER TABLE t ADD via int;
UPDATE t SET via = 1 + red_id % 3;
DO $$ BEGIN
    FOR n IN 1..20 LOOP
        EXECUTE format('CREATE TABLE %I (id int PRIMARY KEY, red_id int, blue_id int)', 'list' || n);
        EXECUTE format('INSERT INTO %I SELECT id, 31 - id, id / 2 + 1 FROM red', 'list' || n);
    END LOOP;
END $$;
SELECT joined();
SELECT count(*) FROM spind_fk_suggestions WHERE label = 'workload' AND dep_columns = '{via}';
CREATE VIEW v1 AS SELECT 1 FROM t JOIN list7 ON via = id;
SELECT joined();

DELETE FROM spind_runs WHERE label = 'workload';
DROP SCHEMA workload, workload_other CASCADE;
