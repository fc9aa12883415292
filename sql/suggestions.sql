-- spind_fk_suggestions and spind_explain: a run's evidence, seen through the live catalog.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA live;
SET search_path = live, public;
\set SHOW_CONTEXT never
\pset footer off

CREATE FUNCTION pg_temp.token(kind text, n int) RETURNS uuid RETURN md5(kind || n)::uuid;
CREATE TABLE customers AS SELECT pg_temp.token('customer', n) AS id FROM generate_series(1, 100) n;
ALTER TABLE customers ADD PRIMARY KEY (id);
CREATE TABLE orders AS SELECT id AS customer_id FROM customers, generate_series(1, 3);
CREATE TABLE tickets AS TABLE orders;
INSERT INTO tickets VALUES (pg_temp.token('gone', 1)), ('00000000-0000-0000-0000-000000000000');
CREATE TABLE imports AS SELECT customer_id::text FROM orders;
INSERT INTO imports VALUES ('unknown');
CREATE TABLE visits AS TABLE tickets;
ALTER TABLE visits ADD FOREIGN KEY (customer_id) REFERENCES customers NOT VALID;
CREATE TABLE invoices AS TABLE orders;
ALTER TABLE invoices ADD FOREIGN KEY (customer_id) REFERENCES customers;
CREATE TABLE payments (customer_id uuid, year int) PARTITION BY LIST (year);
CREATE TABLE payments_all PARTITION OF payments DEFAULT;
INSERT INTO payments SELECT customer_id, 2024 FROM orders;

-- A parent with no declared key, a whole key, and a column whose parent is in another system.
CREATE TABLE products AS SELECT pg_temp.token('product', n) AS id FROM generate_series(1, 100) n;
CREATE TABLE reviews AS SELECT id AS product_id FROM products, generate_series(1, 3);
CREATE TABLE accounts (tenant_id int, id uuid UNIQUE, PRIMARY KEY (tenant_id, id));
INSERT INTO accounts SELECT 501 + n % 4, pg_temp.token('account', n) FROM generate_series(1, 100) n;
CREATE TABLE entries AS SELECT id AS account_id, tenant_id FROM accounts, generate_series(1, 3);
CREATE TABLE users AS SELECT pg_temp.token('billing', n / 2) AS billing_customer_id, '{}'::json AS settings
FROM generate_series(1, 100) n;

CREATE TEMPORARY VIEW listed AS
SELECT dep_table, dep_columns, ref_table, ref_columns, orphan_rows, placeholder_rows, status
FROM spind_fk_suggestions WHERE dep_table <> 'entries' ORDER BY 1, 2;
CREATE FUNCTION pg_temp.id_of(dependent text) RETURNS bigint
RETURN (SELECT id FROM spind_fk_suggestions WHERE dep_table = dependent);

SELECT verdict, reasons FROM spind_explain('orders', '{customer_id}');
SELECT count(*) > 0 AS ran FROM spind_discover('live');
TABLE listed;
SELECT coverage = 300 / 302::float8 AS is_exact, confidence FROM spind_fk_suggestions WHERE dep_table = 'tickets';
SELECT dep_table, reasons[cardinality(reasons)] FROM spind_fk_suggestions
WHERE status IN ('blocked', 'not_validated') ORDER BY 1;

-- The live list agrees with the run, and the plan warns of what it does not repair.
SELECT count(*) AS disagreements FROM spind_fk_suggestions s
WHERE orphan_rows + placeholder_rows <> (SELECT coalesce(sum(rows), 0) FROM spind_orphans(s.id));
SELECT note ~ 'before this plan, found 1:' AS warns FROM spind_ddl(pg_temp.id_of('visits')) WHERE sql ~ 'VALIDATE';

SELECT verdict, parent, coverage, id = pg_temp.id_of('orders') AS has_id
FROM spind_explain('orders', '{customer_id}') LIMIT 1;
SELECT verdict, reasons[1] FROM spind_explain('invoices', '{customer_id}') LIMIT 1;
SELECT verdict, reasons FROM spind_explain('users', '{billing_customer_id}');
SELECT verdict, reasons[1] ~ '^the run left out column settings: ' AS says_why
FROM spind_explain('users', '{settings}');
SELECT verdict, parent, coverage, reasons FROM spind_explain('users', '{billing_customer_id}', 'customers');
SELECT verdict, reasons FROM spind_explain('payments', '{year}', 'customers', '{id}') LIMIT 1;
SELECT * FROM spind_explain('orders', '{customer_id}', NULL, '{id}');

-- Ids are the same in the next run and under another label, and the newest counts are shown.
CREATE TEMPORARY TABLE first_ids AS SELECT id, dep_table, dep_columns FROM spind_fk_suggestions;
DELETE FROM tickets WHERE customer_id NOT IN (TABLE customers);
SELECT count(*) > 0 AS ran FROM spind_discover('live', label => 'second');
SELECT count(*) AS changed_ids FROM first_ids NATURAL FULL JOIN spind_fk_suggestions
WHERE label IS NULL OR first_ids IS NULL;
SELECT label, status FROM spind_fk_suggestions WHERE dep_table = 'tickets';

-- With no new run, the list follows the catalog.
ALTER TABLE orders RENAME TO purchases;
ALTER TABLE purchases RENAME customer_id TO buyer;
ALTER TABLE products ADD PRIMARY KEY (id);
ALTER TABLE tickets ADD FOREIGN KEY (customer_id) REFERENCES customers;
ALTER TABLE payments_all ADD FOREIGN KEY (customer_id) REFERENCES customers NOT VALID;
DROP TABLE imports;
TABLE listed;
CREATE TABLE old_products () INHERITS (products);
SELECT status, reasons[cardinality(reasons)] FROM spind_fk_suggestions WHERE dep_table = 'reviews';

-- A declared whole key leaves no narrower suggestion.
SELECT count(*) > 0 AS is_suggested FROM spind_fk_suggestions WHERE dep_table = 'entries';
ALTER TABLE entries ADD FOREIGN KEY (tenant_id, account_id) REFERENCES accounts;
SELECT count(*) > 0 AS is_suggested FROM spind_fk_suggestions WHERE dep_table = 'entries';

-- Decisions outlast a run.
SELECT pg_temp.id_of('purchases') AS purchases \gset
SELECT spind_reject(:purchases, 'test data'), spind_accept(pg_temp.id_of('reviews')) \gset
SELECT count(*) > 0 AS ran FROM spind_discover('live');
SELECT dep_table, decision FROM spind_fk_suggestions ORDER BY 1;
SELECT verdict, reasons[1] ~ 'rejected it: test data$' AS says_why
FROM spind_explain('purchases', '{buyer}', 'customers') LIMIT 1;
SELECT spind_retract(:purchases) \gset
SELECT spind_declare('purchases', '{buyer}', 'accounts', '{id}') AS declared \gset
SELECT reasons[1] ~ 'declared another parent' AS says_why
FROM spind_explain('purchases', '{buyer}', 'customers') LIMIT 1;
SELECT spind_retract(:declared) \gset

-- A role sees a superuser's suggestions while it may read both sides, and not after.
CREATE ROLE regress_spind_analyst BYPASSRLS;
GRANT USAGE ON SCHEMA live TO regress_spind_analyst;
GRANT SELECT ON purchases, reviews TO regress_spind_analyst;
GRANT SELECT (id) ON customers TO regress_spind_analyst;
SET ROLE regress_spind_analyst;
SELECT dep_table, ref_table FROM spind_fk_suggestions;
SELECT parent FROM spind_explain('reviews', '{product_id}');
SELECT spind_reject(:purchases) \gset
SELECT count(*) FROM spind_fk_suggestions;
RESET ROLE;
SELECT pg_temp.id_of('purchases') = :purchases AS others_still_see_it;
REVOKE SELECT (id) ON customers FROM regress_spind_analyst;
SET ROLE regress_spind_analyst;
\set VERBOSITY sqlstate
SELECT * FROM spind_orphans(:purchases);
RESET ROLE;

-- Small numbers that lie in a composite key by chance have no parent, though a key holds them.
CREATE TABLE grid AS SELECT n / 20 AS x, n % 20 AS y FROM generate_series(0, 399) n;
ALTER TABLE grid ADD PRIMARY KEY (x, y);
CREATE TABLE marks AS SELECT n % 3 AS a, true AS is_seen, n % 2 AS b FROM generate_series(1, 60) n;
SELECT count(*) > 0 AS ran FROM spind_discover(tables => '{grid, marks}');
SELECT unnest(reasons) FROM spind_explain('marks', '{a, b}');

DROP SCHEMA live CASCADE;
DROP ROLE regress_spind_analyst;
