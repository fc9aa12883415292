-- What each export holds.  test/scripts/exports.sh gives them to the programs that read them.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA shop;
SET search_path = shop, public;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on
CREATE VIEW formats (format) AS SELECT unnest('{sql,json,mermaid,dot,dbml,dbt,tbls,metanome}'::text[]);
SELECT format, spind_export(format) IS NOT NULL FROM formats;

CREATE TABLE customers (id int PRIMARY KEY);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int NOT NULL REFERENCES customers);
CREATE TABLE lines (order_id int) PARTITION BY HASH (order_id);
CREATE TABLE all_lines PARTITION OF lines FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE reviews (customer_id int);
CREATE TABLE loners (note text);
INSERT INTO customers SELECT generate_series(101, 200);
INSERT INTO orders SELECT 1000 + i, 101 + i % 100 FROM generate_series(1, 300) i;
INSERT INTO lines SELECT id FROM orders, generate_series(1, 2) UNION ALL VALUES (7);
INSERT INTO reviews SELECT id FROM customers, generate_series(1, 2);
SELECT count(*) FROM spind_discover('shop');

SELECT spind_export(format) FROM formats WHERE format NOT IN ('sql', 'json');
SELECT spind_export('sql', around => 'customers');
SELECT spind_export(' JSON', 'shop', 'reviews')::jsonb
       #- '{database}' #- '{relationships,0,score}' #- '{relationships,0,reasons}';

-- A neighbourhood has the keys from and to one table.
CREATE FUNCTION keys(label text DEFAULT NULL, around regclass DEFAULT NULL) RETURNS text
RETURN (SELECT string_agg(concat_ws(' ', dep_table, kind, status, decision), ', ')
        FROM json_to_recordset(spind_export('json', label, around)::json -> 'relationships')
             AS listed (dep_table text, kind text, status text, decision text));
SELECT keys(around => 'orders');
SELECT keys(around => 'all_lines');
SELECT spind_export('dot', around => 'loners');

-- A label has the keys of its tables.  Decisions and constraints count at once.
SELECT count(*) FROM spind_discover(tables => '{reviews, customers}', label => 'few');
SELECT keys('few');
SELECT spind_reject(id) FROM spind_fk_suggestions WHERE dep_table = 'reviews';
SELECT spind_declare('loners', '{note}', 'orders') > 0;
SELECT keys();
ALTER TABLE reviews ADD FOREIGN KEY (customer_id) REFERENCES customers NOT VALID;
SELECT keys(around => 'reviews');
ALTER TABLE reviews DROP CONSTRAINT reviews_customer_id_fkey;

SELECT spind_export('png');
SELECT spind_export(NULL);
SELECT spind_export('dot', 'Shop');
SELECT spind_export('dot', around => 'orders_pkey');

-- A role gets the keys of which it may read both sides.
CREATE ROLE regress_spind_clerk;
GRANT USAGE ON SCHEMA shop TO regress_spind_clerk;
GRANT SELECT ON formats, lines TO regress_spind_clerk;
GRANT SELECT (id) ON orders TO regress_spind_clerk;
SET ROLE regress_spind_clerk;
SELECT format, text ~ 'lines' AS own, text ~ 'customer|reviews|loners' AS others
FROM formats, spind_export(format, 'shop') AS text;
SELECT spind_export('dot', 'few');
RESET ROLE;

-- Neither the extension's schema nor the search_path makes a difference.
DROP EXTENSION spind CASCADE;
CREATE SCHEMA "Far Away";
CREATE EXTENSION spind SCHEMA "Far Away";
SET search_path = '';
SELECT count(*) FROM "Far Away".spind_discover('shop');
SELECT "Far Away".spind_accept(id) FROM "Far Away".spind_fk_suggestions WHERE dep_table = 'lines';
INSERT INTO shop.lines VALUES (8);
SELECT dep_table, change FROM "Far Away".spind_check();
SELECT count(*) FROM "Far Away".spind_discover('shop');
SELECT dep_table, change FROM "Far Away".spind_changes;
SELECT count(*) FROM shop.formats WHERE "Far Away".spind_export(format) ~ 'lines';

-- dbt's test matches equal values of different types.  This is its query.
CREATE SCHEMA typed;
SET search_path = typed, "Far Away";
CREATE TABLE parent (whole int, word text, fraction numeric, moment timestamp);
CREATE TABLE child (money numeric(10, 2), approximate real, tenth real, day date);
INSERT INTO parent VALUES (7, '7', 0.1, '2024-05-01');
INSERT INTO child VALUES (7, 7, 0.1, '2024-05-01'), (7.5, 7.5, 0.2, '2024-05-01');
SELECT count(spind_declare('child', dep::text[], 'parent', ref::text[]))
FROM (VALUES ('{money}', '{whole}'), ('{money}', '{word}'), ('{approximate}', '{whole}'),
             ('{tenth}', '{fraction}'), ('{money,day}', '{whole,moment}')) AS pairs (dep, ref);
SELECT format('SELECT %L, %L, count(*) FROM (SELECT %1$s AS from_field FROM child) c '
              'LEFT JOIN (SELECT %2$s AS to_field FROM parent) p ON from_field = to_field '
              'WHERE to_field IS NULL', side[1], side[2])
FROM regexp_matches(spind_export('dbt', around => 'child'),
                    'column_name: "(.*)"\n.*\n *field: "(.*)"', 'gn') side
ORDER BY side[1] COLLATE "C", side[2] COLLATE "C" \gexec
RESET search_path;

DROP SCHEMA shop, typed, "Far Away" CASCADE;
DROP ROLE regress_spind_clerk;
CREATE EXTENSION spind SCHEMA public;
