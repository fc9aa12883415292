-- What changed from one run to the next.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA drift;
SET search_path = drift, public;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

CREATE TABLE customers (id int PRIMARY KEY);
CREATE TABLE products (id int PRIMARY KEY);
CREATE TABLE orders (customer_id int, product_id int);
INSERT INTO customers SELECT generate_series(1001, 1100);
INSERT INTO products SELECT generate_series(5001, 5100);
INSERT INTO orders SELECT 1001 + i % 100, 5001 + i * 7 % 100 FROM generate_series(1, 200) i;
INSERT INTO orders VALUES (NULL, 9001), (NULL, 9002);

CREATE FUNCTION public.night(threshold float8 DEFAULT 0.9, label text DEFAULT 'drift') RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT count(*) FROM spind_discover('drift', threshold, label => night.label);
    SELECT concat_ws(' ', change, dep_table, dep_columns, coalesce(orphans_before::text, '-'),
                     coalesce(orphans_now::text, '-'), CASE WHEN below_threshold THEN 'BELOW' END, note)
    FROM spind_changes c WHERE c.label = night.label
$$;

-- The first run has nothing to be compared with, and the second finds the same.
SELECT night();
SELECT night();
SELECT run_id, dep_columns, total, orphan_rows, is_latest FROM spind_history ORDER BY 1, 2;

-- Orphans are counted in rows.  Placeholders are no orphans.
INSERT INTO orders VALUES (7777, NULL), (7777, NULL), (7778, NULL), (0, NULL);
DELETE FROM orders WHERE product_id = 9001;
CREATE TABLE reviews AS SELECT id AS product_id FROM products, generate_series(1, 2);
SELECT night();
SELECT count(*) FROM spind_changes JOIN spind_fk_suggestions USING (id, dep_table, dep_columns);

-- Other options or another label start anew, and the old options go on from where they were.
INSERT INTO orders VALUES (7779, NULL);
SELECT night(0.8);
SELECT night(label => 'other');
SELECT night();

-- Below the threshold the run no longer finds it, so it is recounted, and comes first.
DELETE FROM customers WHERE id > 1080;
INSERT INTO reviews SELECT 9000 + i FROM generate_series(1, 3) i;
SELECT night();
SELECT count(*) FROM spind_inds WHERE label = 'drift' AND dep_columns = '{customer_id}';
SELECT sum(rows) FROM spind_changes, spind_orphans(id) WHERE below_threshold AND kind = 'missing';
-- It is followed while it stays there, and is not new when it recovers.
SELECT night();
DELETE FROM customers WHERE id > 1070;
SELECT night();
INSERT INTO customers SELECT generate_series(1071, 1100);
SELECT night();
-- It can also fall because rows with a parent were deleted.
BEGIN;
DELETE FROM reviews WHERE product_id BETWEEN 5006 AND 5100;
SELECT night();
ROLLBACK;

-- What a run could not read is not gone, and afterwards is compared with its last count.
CREATE ROLE regress_spind_night;
GRANT USAGE ON SCHEMA drift TO regress_spind_night;
GRANT SELECT ON ALL TABLES IN SCHEMA drift TO regress_spind_night;
SET ROLE regress_spind_night;
SELECT night(label => 'own');
RESET ROLE;
REVOKE SELECT ON reviews FROM regress_spind_night;
SET ROLE regress_spind_night;
SELECT night(label => 'own');
SELECT night(label => 'own');
RESET ROLE;
SELECT change, dep_table, orphans_before, orphans_now, note FROM spind_changes WHERE label = 'own';
GRANT SELECT ON reviews TO regress_spind_night;
INSERT INTO reviews VALUES (9004);
SET ROLE regress_spind_night;
SELECT night(label => 'own');
RESET ROLE;
ALTER TABLE reviews SET SCHEMA public;
SELECT night();
ALTER TABLE reviews SET SCHEMA drift;
SELECT night();

-- Neither a new name nor a table that was built again is a change.
ALTER TABLE reviews RENAME TO ratings;
SELECT night();
CREATE TABLE loaded AS SELECT 'x' AS remark, product_id FROM ratings;
DROP TABLE ratings;
ALTER TABLE loaded RENAME TO ratings;
SELECT night();
DROP TABLE products;
CREATE TABLE products AS SELECT generate_series(5001, 5050) AS id;
SELECT night();
INSERT INTO products SELECT generate_series(5051, 5100);
ALTER TABLE products ADD PRIMARY KEY (id);
SELECT night();

-- Gone, and said only once.  A rejection needs no mention.
DROP TABLE ratings;
DELETE FROM orders WHERE product_id = 9002;
ALTER TABLE orders ADD FOREIGN KEY (product_id) REFERENCES products;
SELECT spind_reject(id) FROM spind_fk_suggestions WHERE dep_columns = '{customer_id}';
SELECT night();
SELECT night();
ALTER TABLE orders DROP CONSTRAINT orders_product_id_fkey;
SELECT night();

-- The history of a label is pruned, and goes with its runs.
SET spind.history_runs = 2;
SELECT night();
SELECT label, count(DISTINCT r.run_id), count(DISTINCT h.run_id)
FROM spind_runs r FULL JOIN spind_history h USING (label, run_id) GROUP BY 1 ORDER BY 1;
DELETE FROM spind_runs WHERE label = 'drift' AND is_current;
SELECT count(*) FROM spind_changes WHERE label = 'drift';
DELETE FROM spind_runs;
SELECT count(*) FROM spind_internal.counts WHERE label <> '';

DROP FUNCTION night;
DROP SCHEMA drift CASCADE;
DROP ROLE regress_spind_night;
DROP EXTENSION spind;
CREATE EXTENSION spind SCHEMA public;
