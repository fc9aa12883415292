-- The newest count is the one shown everywhere, and what cannot be counted never passes for clean.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA newest;
SET search_path = newest, public;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

CREATE TYPE kind AS ENUM ('Customer', 'Product');
CREATE TABLE customers (id int PRIMARY KEY);
CREATE TABLE products (id int PRIMARY KEY);
INSERT INTO customers SELECT generate_series(1001, 1100);
INSERT INTO products SELECT generate_series(5001, 5100);
CREATE TABLE orders AS SELECT id AS customer_id FROM customers;
CREATE TABLE visits AS TABLE orders;
CREATE TABLE notes AS SELECT 'Customer'::kind AS target_type, id AS target_id FROM customers
                      UNION ALL SELECT 'Product', id FROM products;
CREATE TABLE events AS SELECT jsonb_build_object('customer_id', id) AS body FROM customers;
CREATE VIEW shown AS
SELECT dep_table, ref_table, orphan_rows, coverage, status FROM spind_fk_suggestions ORDER BY 1, 2;
CREATE VIEW script AS
SELECT regexp_replace(line, '^-- \d+: ', '') AS line FROM string_to_table(spind_export('sql'), E'\n') AS line
WHERE line ~ '->.*\), |Not run|VALIDATE';
SELECT count(*) > 0 FROM spind_discover('newest', nested => true);
SELECT count(*) > 0 FROM spind_discover('newest', nested => true, label => 'night');

-- One label has newer counts than the other.
UPDATE orders SET customer_id = customer_id + 500 WHERE customer_id > 1050;
UPDATE notes SET target_id = target_id + 500 WHERE target_id > 5050;
SELECT count(*) > 0 FROM spind_discover('newest', nested => true, label => 'night');
TABLE shown;
SELECT verdict, orphan_rows, coverage FROM spind_explain('orders', '{customer_id}') LIMIT 1;

-- A check finds orphans, also of a relationship that no run suggests, and then their repair.
CREATE TABLE calls AS VALUES (1001), (7), (8);
SELECT spind_declare('calls', '{column1}', 'customers') > 0;
SELECT spind_accept(id) FROM spind_fk_suggestions WHERE dep_table = 'visits';
INSERT INTO visits VALUES (7);
SELECT dep_table, orphan_rows FROM spind_check();
TABLE script;
SELECT k ->> 'dep_table', k ->> 'orphan_rows'
FROM json_array_elements(spind_export('json')::json -> 'relationships') AS k;
DELETE FROM visits WHERE customer_id = 7;
DROP TABLE calls;
SELECT dep_table, orphan_rows FROM spind_check();
SELECT * FROM shown WHERE dep_table = 'visits';

-- A condition or a path that no row has any more is not checked if it is watched, and else gone.
SELECT spind_accept(id) FROM spind_fk_suggestions WHERE dep_table = 'events';
ALTER TYPE kind RENAME VALUE 'Product' TO 'Thing';
UPDATE events SET body = jsonb_build_object('x', 'y');
CREATE VIEW changed AS
SELECT dep_table, change, total, orphans_before, note FROM spind_changes
WHERE label = 'night' AND change <> 'new' ORDER BY 1;
SELECT count(*) > 0 FROM spind_discover('newest', nested => true, label => 'night');
TABLE changed;
SELECT count(*) > 0 FROM spind_discover('newest', nested => true, label => 'night');
TABLE changed;
SELECT dep_table, total, change, note FROM spind_check();
SELECT spind_retract(id) FROM spind_decisions;

-- A soft-delete relationship stays one when its constraint could not be validated.
CREATE TABLE carts AS SELECT id AS customer_id, NULL::date AS deleted_at FROM customers, generate_series(1, 3)
                      UNION ALL SELECT generate_series(1, 150), '2020-01-01';
SELECT count(*) > 0 FROM spind_discover('newest');
SELECT spind_accept(id) FROM spind_fk_suggestions WHERE dep_table = 'carts';
ALTER TABLE carts ADD FOREIGN KEY (customer_id) REFERENCES customers NOT VALID;
SELECT * FROM script WHERE line ~ 'carts';
SELECT dep_table, condition, orphan_rows FROM spind_check();
SELECT * FROM script WHERE line ~ 'carts';
SELECT count(*) > 0 FROM spind_discover('newest');
SELECT * FROM shown WHERE dep_table = 'carts';
SELECT * FROM script WHERE line ~ 'carts';
DROP TABLE carts;

-- After a revoke a check warns, and a role can retract its own decision but no other.
CREATE ROLE regress_spind_watcher;
GRANT USAGE ON SCHEMA newest TO regress_spind_watcher;
GRANT SELECT ON customers, visits, orders TO regress_spind_watcher;
SELECT spind_declare('orders', '{customer_id}', 'customers') > 0;
SET ROLE regress_spind_watcher;
SELECT spind_accept(id) FROM spind_fk_suggestions WHERE dep_table = 'visits';
SELECT dep_table, orphan_rows FROM spind_check('night');
RESET ROLE;
REVOKE SELECT ON visits FROM regress_spind_watcher;
SET ROLE regress_spind_watcher;
SELECT dep_table, orphan_rows, change, note FROM spind_check('night');
RESET ROLE;
REVOKE SELECT ON orders FROM regress_spind_watcher;
SET ROLE regress_spind_watcher;
SELECT spind_retract(id) FROM spind_decisions WHERE dep_table = 'visits';
\set VERBOSITY sqlstate
SELECT spind_retract(id) FROM spind_decisions WHERE dep_table = 'orders';
RESET ROLE;
SELECT dep_table FROM spind_decisions;

DROP SCHEMA newest CASCADE;
DROP ROLE regress_spind_watcher;

-- A suggestion that orphans cost its rank stays while they do, though they grow no more.
CREATE SCHEMA worn;
CREATE TABLE worn.a AS SELECT generate_series(1, 2000) AS id;
ALTER TABLE worn.a ADD PRIMARY KEY (id);
CREATE TABLE worn.b AS SELECT id AS a_id FROM worn.a;
SELECT count(*) FROM spind_discover('worn') \gset
UPDATE worn.a SET id = -1 WHERE id = 5;
SELECT count(*) FROM spind_discover('worn') \gset
SELECT count(*) FROM spind_discover('worn') \gset
SELECT count(*) FROM spind_discover('worn') \gset
SELECT dep_table, orphan_rows, 'an earlier run suggested it' = ANY (reasons) AS is_remembered
FROM spind_fk_suggestions WHERE label = 'worn';
DELETE FROM worn.b WHERE a_id = 5;
SELECT count(*) FROM spind_discover('worn') \gset
SELECT dep_table, orphan_rows, 'an earlier run suggested it' = ANY (reasons) AS is_remembered
FROM spind_fk_suggestions WHERE label = 'worn';
DELETE FROM spind_runs WHERE label = 'worn';
DROP SCHEMA worn CASCADE;
