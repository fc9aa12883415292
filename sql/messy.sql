-- References that hide in messy data.  Each kind is found with the counts that plain SQL gives, and
-- stays silent on its look-alikes.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
\pset format unaligned
\pset tuples_only on

-- A number from 1 to n that looks random.
CREATE FUNCTION pg_temp.pick(what text, i bigint, n integer) RETURNS integer
RETURN 1 + ('x' || left(md5(what || i), 7))::bit(28)::integer % n;

CREATE PROCEDURE pg_temp.start(topic text) LANGUAGE plpgsql AS $$
BEGIN
    DROP SCHEMA IF EXISTS messy CASCADE;
    CREATE SCHEMA messy;
    SET search_path = messy, public;
END $$;

CREATE PROCEDURE pg_temp.parent(name text, rows integer) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE %1$I (id int PRIMARY KEY); INSERT INTO %1$I SELECT generate_series(1, %2$s)',
                   name, rows);
END $$;

-- The oracle runs each condition as it is shown, and compares values as text.
CREATE FUNCTION pg_temp.suggested(max_arity integer DEFAULT NULL) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    s record;
    plain record;
    live record;
BEGIN
    PERFORM FROM spind_discover(max_arity => max_arity);
    FOR s IN SELECT * FROM spind_fk_suggestions ORDER BY dep_table, dep_columns, condition LOOP
        EXECUTE format($sql$
            SELECT count(*) FILTER (WHERE lacks AND NOT is_none) AS orphans,
                   count(*) FILTER (WHERE lacks AND is_none) AS placeholders,
                   count(*) FILTER (WHERE NOT lacks) / count(*)::float8 AS coverage
            FROM (SELECT regexp_replace(%I::text, '\.0+$', '') FROM %I WHERE %s) AS dep (value),
                 LATERAL (SELECT value NOT IN (SELECT %I::text FROM %I),
                                 value IN ('0', '-1', '', '00000000-0000-0000-0000-000000000000')
                         ) AS tested (lacks, is_none)
            WHERE value IS NOT NULL$sql$,
            s.dep_columns[1], s.dep_table, coalesce(s.condition, 'true'), s.ref_columns[1], s.ref_table)
        INTO plain;
        SELECT coalesce(sum(rows) FILTER (WHERE kind <> 'placeholder'), 0) AS orphans,
               coalesce(sum(rows) FILTER (WHERE kind = 'placeholder'), 0) AS placeholders
        INTO live FROM spind_orphans(s.id, NULL);
        RETURN NEXT format('%s%s%s -> %s: %s, %s, %s orphans, %s placeholders%s',
            s.dep_table, s.dep_columns, ' WHERE ' || s.condition, s.ref_table, s.confidence, s.status,
            s.orphan_rows, s.placeholder_rows,
            CASE WHEN (s.orphan_rows, s.placeholder_rows, s.coverage, live.orphans, live.placeholders)
                      IS DISTINCT FROM (plain.orphans, plain.placeholders, plain.coverage,
                                        plain.orphans, plain.placeholders)
                 THEN format('; BUT SQL FINDS %s AND spind_orphans %s', plain, live) END);
    END LOOP;
END $$;

CREATE FUNCTION pg_temp.id(name text) RETURNS bigint
RETURN (SELECT id FROM spind_fk_suggestions WHERE dep_table = name);

CALL pg_temp.start('placeholders');
CALL pg_temp.parent('coupons', 200);
CREATE TABLE teams (id uuid PRIMARY KEY);
INSERT INTO teams SELECT md5('team' || i)::uuid FROM generate_series(1, 30) i;
CREATE TABLE regions (code text PRIMARY KEY);
INSERT INTO regions SELECT 'R-' || i FROM generate_series(1, 30) i;
CREATE TABLE orders AS
SELECT CASE WHEN i % 5 > 0 THEN -(i % 2) ELSE pg_temp.pick('c', i, 200) END AS coupon_id,
       CASE WHEN i % 5 > 0 THEN repeat('0', 32) ELSE md5('team' || pg_temp.pick('t', i, 30)) END::uuid AS team_id,
       CASE WHEN i % 5 > 0 THEN '' ELSE 'R-' || pg_temp.pick('r', i, 30) END AS region_code,
       -- Silent or low: a count that is mostly 0, nothing but placeholders, the rest mostly orphans.
       CASE WHEN i % 5 > 0 THEN 0 ELSE pg_temp.pick('a', i, 3) END AS attempts,
       0 AS old_coupon_id,
       CASE WHEN i % 5 > 0 THEN 0 ELSE pg_temp.pick('o', i, 500) END AS partner_coupon_id
FROM generate_series(1, 1000) i;
SELECT pg_temp.suggested();
SELECT DISTINCT coverage FROM spind_fk_suggestions WHERE confidence = 'high';
SELECT count(*) FROM spind_inds WHERE dep_table = 'orders' AND ref_table <> 'orders';
-- A value that the parent has is no placeholder, and the setting says which are.
INSERT INTO coupons VALUES (0);
SET spind.placeholders = '0, -1';
SELECT count(*) > 0 FROM spind_discover();
SELECT dep_columns, orphan_rows, placeholder_rows FROM spind_fk_suggestions WHERE confidence = 'high' ORDER BY 1;
RESET spind.placeholders;

CALL pg_temp.start('types and near misses');
CALL pg_temp.parent('customers', 100);
CREATE TABLE roles (name text PRIMARY KEY);
INSERT INTO roles VALUES ('Admin'), ('Editor'), ('Viewer');
CREATE TABLE as_text AS SELECT pg_temp.pick('c', i, 100)::text AS customer_id FROM generate_series(1, 300) i;
CREATE TABLE as_numeric AS SELECT customer_id::numeric(8, 2) FROM as_text;
CREATE TABLE as_float AS SELECT customer_id::float8 FROM as_text;
-- Silent: fractions, and text that is not the plain spelling.
CREATE TABLE halves AS SELECT customer_id + 0.5 AS customer_id FROM as_numeric;
CREATE TABLE coded AS SELECT 'C' || customer_id AS customer_id FROM as_text;
INSERT INTO as_text VALUES ('007'), (' 7'), ('n/a'), ('500'), ('99999999999');
INSERT INTO as_numeric VALUES (7.5), (500);
INSERT INTO as_float VALUES (7.5), ('NaN');
CREATE TABLE users AS SELECT name AS role_name FROM roles, generate_series(1, 30);
INSERT INTO users VALUES ('admin'), ('Admin '), ('Admins');
SELECT pg_temp.suggested();
SELECT dep_table, o.* FROM spind_fk_suggestions, spind_orphans(id) o ORDER BY 1, 2;
SELECT dep_table, reasons[cardinality(reasons)], d.lock, d.note
FROM spind_fk_suggestions, spind_ddl(id) d WHERE d.sql LIKE '% TYPE %' ORDER BY 1;

CALL pg_temp.start('polymorphic references, by names');
CALL pg_temp.parent('blog_posts', 300);
CALL pg_temp.parent('photos', 300);
CALL pg_temp.parent('videos', 40);
CALL pg_temp.parent('users', 60);
-- The parents have the same ids, so only the values' names can tell.  Nothing is known of 'Legacy'.
CREATE TABLE comments AS
SELECT (ARRAY['App\Models\BlogPost', 'Photo', 'Video', 'Legacy', NULL])[k] AS owner_type,
       CASE WHEN i % 100 = 0 THEN 0 WHEN i % 100 = 1 THEN 9000 + i
            ELSE pg_temp.pick('o', i, (ARRAY[300, 300, 40, 7, 7])[k]) END AS owner_id,
       pg_temp.pick('u', i, 60) AS user_id, pg_temp.pick('s', i, 5) AS stars
FROM generate_series(1, 1500) i, pg_temp.pick('k', i, 5) k;
-- A table of types, one that only looks like it, and ids held as text.
CREATE TABLE kinds (id int PRIMARY KEY, app text, model text);
INSERT INTO kinds VALUES (1, 'auth', 'user'), (2, 'blog', 'post'), (3, 'media', 'photo'), (4, 'media', 'gone');
CREATE TABLE grants AS
SELECT i AS id, 'Can ' || (ARRAY['add', 'edit', 'see'])[1 + i % 3] || ' video' AS title FROM generate_series(1, 3) i;
CREATE TABLE log AS
SELECT 2 + i % 2 AS content_type_id, pg_temp.pick('l', i, 300)::text AS object_id FROM generate_series(1, 40) i;
-- Only one value so far.
CREATE TABLE pins AS SELECT 'Video'::char(12) AS target_type, i AS target_id FROM generate_series(1, 9) i;
-- Too many of the videos are gone, and no other table takes their place.
CREATE TABLE stale AS
SELECT (ARRAY['Photo', 'Video'])[1 + i % 2] AS item_type, pg_temp.pick('s', i, 300 - 240 * (i % 2)) AS item_id
FROM generate_series(1, 200) i;
CREATE TEMP TABLE found AS SELECT pg_temp.suggested();
TABLE found;
SELECT verdict, parent, condition, reasons[1] FROM spind_explain('comments', '{owner_id}')
WHERE verdict <> 'runner_up';
SELECT max(fk_score) < 0.3 FROM spind_inds WHERE dep_columns IN ('{owner_id}', '{object_id}', '{target_id}');

-- The same with no combinations, and with small chunks in several processes.
SELECT pg_temp.suggested(1) EXCEPT TABLE found;
SELECT count(*) = (SELECT count(*) FROM found) FROM spind_fk_suggestions;
SET spind.chunk_rows = 50;
SET spind.max_workers = 2;
SET spind.min_parallel_values = 0;
SELECT pg_temp.suggested() EXCEPT TABLE found;
SELECT count(*) = (SELECT count(*) FROM found) FROM spind_fk_suggestions;
RESET spind.chunk_rows;
RESET spind.max_workers;
RESET spind.min_parallel_values;

-- The table is read once.
BEGIN;
SET LOCAL spind.max_workers = 0;
SELECT pg_stat_get_xact_tuples_returned('comments'::regclass) AS before \gset
SELECT count(*) > 0 FROM spind_discover();
SELECT pg_stat_get_xact_tuples_returned('comments'::regclass) - :before;
ROLLBACK;

CALL pg_temp.start('polymorphic references, by data');
CALL pg_temp.parent('t1', 400);
CALL pg_temp.parent('t2', 150);
CALL pg_temp.parent('t3', 5000);
CREATE TABLE t4 AS
SELECT 7 + i % 2 AS c1, pg_temp.pick('o', i, 400 - 250 * (i % 2)) AS c2 FROM generate_series(1, 3000) i;
CREATE TABLE firmen (id uuid PRIMARY KEY);
CREATE TABLE personen (id uuid PRIMARY KEY);
INSERT INTO firmen SELECT md5('true' || i)::uuid FROM generate_series(1, 20) i;
INSERT INTO personen SELECT md5('false' || i)::uuid FROM generate_series(1, 500) i;
-- All rows together hold for personen.
CREATE TABLE konten AS
SELECT gewerblich, md5(gewerblich::text || pg_temp.pick('k', i, 20))::uuid AS inhaber
FROM generate_series(1, 400) i, LATERAL (SELECT i % 20 = 0) AS flag (gewerblich);
CREATE TABLE briefe AS SELECT md5(gewerblich::text)::uuid AS art, inhaber AS an FROM konten;
SELECT pg_temp.suggested();

CALL pg_temp.start('not polymorphic');
CALL pg_temp.parent('users', 200);
CALL pg_temp.parent('orders', 1000);
CALL pg_temp.parent('payments', 800);
CALL pg_temp.parent('products', 300);
-- The values name tables, in which a user's id and a small number lie by accident.
CREATE TABLE events AS
SELECT (ARRAY['order', 'payment'])[1 + i % 2] AS kind, pg_temp.pick('u', i, 200) AS user_id,
       pg_temp.pick('b', i, 30) AS batch_id, (ARRAY['guest', 'member'])[1 + i % 3 / 2] AS user_type
FROM generate_series(1, 1000) i;
-- Subtypes share the ids of one parent.
CREATE TABLE books (product_id int PRIMARY KEY REFERENCES products);
CREATE TABLE games (product_id int PRIMARY KEY REFERENCES products);
INSERT INTO books SELECT id FROM products WHERE id % 3 = 0;
INSERT INTO games SELECT id FROM products WHERE id % 3 > 0;
CREATE TABLE reviews AS
SELECT product_id, CASE product_id % 3 WHEN 0 THEN 'book' ELSE 'game' END AS product_type
FROM generate_series(1, 900) i, pg_temp.pick('p', i, 300) product_id;
-- The last shelf holds the first 200 products, as many as there are users.
CREATE TABLE stock AS
SELECT i % 4 AS shelf, pg_temp.pick('s', i, CASE i % 4 WHEN 3 THEN 200 ELSE 300 END) AS item
FROM generate_series(1, 6000) i;
SELECT pg_temp.suggested();

CALL pg_temp.start('soft deletes');
CALL pg_temp.parent('customers', 100);
CALL pg_temp.parent('kunden', 70);
CREATE TEMP TABLE source AS
SELECT i, i % 10 < 3 AS gone, pg_temp.pick('c', i, 100) AS good, pg_temp.pick('g', i, 50) + 500 AS bad,
       timestamp '2024-01-01' + i * interval '1 hour' AS at
FROM generate_series(1, 500) i;
CREATE TABLE by_time AS
SELECT CASE WHEN gone THEN bad ELSE good END AS customer_id, CASE WHEN gone THEN at END AS deleted_at,
       i % 3 = 0 AS is_paid FROM source;
CREATE TABLE by_flag AS SELECT customer_id, CASE WHEN deleted_at IS NOT NULL THEN true END AS is_deleted FROM by_time;
CREATE TABLE by_number AS SELECT customer_id, (deleted_at IS NULL)::int AS active FROM by_time;
CREATE TABLE by_state AS
SELECT customer_id, CASE WHEN deleted_at IS NOT NULL THEN 'archived' WHEN is_paid THEN 'paid' ELSE 'new' END AS state
FROM by_time;
CREATE TABLE by_zero AS SELECT customer_id, coalesce(extract(epoch FROM deleted_at), 0)::bigint AS deleted FROM by_time;
CREATE TABLE auftraege AS
SELECT CASE WHEN gone THEN bad ELSE 1 + good % 70 END AS kunde_id, CASE WHEN gone THEN at END AS geloescht_am FROM source;
-- All rows together reach the threshold; and some live rows are orphans too.
CREATE TABLE few AS
SELECT CASE WHEN i % 100 = 0 THEN bad ELSE good END AS customer_id, gone AS is_deleted FROM source;
CREATE TABLE some_live AS
SELECT CASE WHEN gone OR i % 100 = 5 THEN bad ELSE good END AS customer_id, gone AS is_deleted FROM source;
-- No condition: no orphans; orphans in both kinds of row, few or many; and orphans only in live rows.
CREATE TABLE quiet_clean AS SELECT good AS customer_id, gone AS is_deleted FROM source;
CREATE TABLE quiet_few AS
SELECT CASE WHEN i % 23 = 0 THEN bad ELSE good END AS customer_id, gone AS is_deleted FROM source;
CREATE TABLE quiet_many AS
SELECT CASE WHEN i % 3 = 0 THEN bad ELSE good END AS customer_id, gone AS is_deleted FROM source;
CREATE TABLE quiet_reversed AS SELECT customer_id, deleted_at IS NULL AS is_deleted FROM by_time;
SELECT pg_temp.suggested();
SELECT verdict, condition, orphan_rows, reasons FROM spind_explain('by_time', '{customer_id}');
-- A role that may not read the mark is told nothing of it.
CREATE ROLE regress_spind_outsider;
GRANT USAGE ON SCHEMA messy TO regress_spind_outsider;
GRANT SELECT ON customers TO regress_spind_outsider;
GRANT SELECT (customer_id) ON by_state TO regress_spind_outsider;
SET ROLE regress_spind_outsider;
SELECT verdict, condition, score, reasons FROM spind_explain('by_state', '{customer_id}');
RESET ROLE;
DROP OWNED BY regress_spind_outsider;
DROP ROLE regress_spind_outsider;
SELECT (SELECT sum(rows) FROM spind_orphans(pg_temp.id('some_live'), NULL, all_rows => true)),
       (SELECT count(*) FROM some_live WHERE customer_id NOT IN (TABLE customers));

-- A constraint checks the deleted rows too, so the plan and the repair take them in.
SELECT pg_temp.id('by_time') AS id \gset
SELECT sql, replace(note, '(' || :id, '(ID') FROM spind_ddl(:id) WHERE sql LIKE '%VALIDATE%';
\set VERBOSITY terse
\set ECHO none
SELECT sql FROM spind_ddl(:id) \gexec
SELECT status FROM spind_fk_suggestions WHERE id = :id;
SELECT sql FROM spind_fix_sql(:id, 'set_null') \gexec
SELECT sql FROM spind_ddl(:id) \gexec
\set ECHO all
SELECT count(*), count(customer_id) FROM by_time;
SELECT verdict FROM spind_explain('by_time', '{customer_id}');

-- A decision on all rows covers the live ones.
SELECT spind_declare('few', '{customer_id}', 'customers') > 0;
SELECT condition, orphan_rows, decision FROM spind_fk_suggestions WHERE dep_table = 'few';

DROP SCHEMA messy CASCADE;
DROP FUNCTION pg_temp.id;
DROP EXTENSION spind;
CREATE EXTENSION spind SCHEMA public;
