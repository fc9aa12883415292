-- Decisions: who may make them, for whom they count, and what they outlast.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA decisions;
SET search_path = decisions, public;
\set SHOW_CONTEXT never
CREATE ROLE regress_spind_owner;
CREATE ROLE regress_spind_reader;
CREATE ROLE regress_spind_stranger;
GRANT USAGE ON SCHEMA decisions TO PUBLIC;

CREATE TABLE customers (id int PRIMARY KEY, name text);
CREATE TABLE orders (id int, "Customer" int);
ALTER TABLE customers OWNER TO regress_spind_owner;
ALTER TABLE orders OWNER TO regress_spind_owner;
GRANT SELECT (id) ON customers TO regress_spind_reader;
GRANT SELECT ON orders TO regress_spind_reader, regress_spind_stranger;
CREATE VIEW made AS
SELECT id, decision, dep_table, dep_columns, ref_table, ref_columns, decided_by, for_everyone, note
FROM spind_decisions;
GRANT SELECT ON made TO PUBLIC;

SELECT spind_declare('orders', '{customer}', 'customers');
SELECT spind_declare('orders', '{ctid}', 'customers');
SELECT spind_declare('orders', '{id,id}', 'customers', '{id,name}');
SELECT spind_declare('orders', '{id,Customer}', 'customers');
SELECT spind_declare('orders', '{}', 'customers');
SELECT spind_declare('orders', '{id}', NULL);
SELECT spind_declare('customers', '{id}', 'orders');
SELECT spind_declare('customers', '{id}', 'customers');
SELECT spind_declare('customers_pkey', '{id}', 'customers');
SELECT spind_accept(1);

SET ROLE regress_spind_owner;
SELECT spind_declare('orders', '{Customer}', 'customers', note => 'see the billing code');
SELECT spind_accept(1, repeat('x', 10001));
SELECT decided_at BETWEEN now() - interval '1 hour' AND now() AS is_recent FROM spind_decisions;

-- A second role's decision stands beside the first, and a reader's counts only for itself.
SET ROLE regress_spind_reader;
SELECT spind_retract(1);
SELECT spind_accept(1);
SELECT spind_reject(1, 'changed my mind');
TABLE made;
SELECT verdict, (SELECT count(*) FROM spind_check()) AS watched FROM spind_explain(1);
SET ROLE regress_spind_owner;
SELECT verdict, (SELECT count(*) FROM spind_check()) AS watched FROM spind_explain(1);

-- Whoever may not read both sides can read the decisions without their notes, and do nothing else.
SET ROLE regress_spind_stranger;
SELECT count(*), count(note) AS notes FROM made;
SELECT spind_reject(1);
SELECT spind_declare('orders', '{Customer}', 'customers');
SELECT * FROM spind_orphans(1);
SELECT * FROM spind_ddl(1);
SELECT * FROM spind_fix_sql(1, 'delete');
SELECT * FROM spind_explain(1);
SELECT * FROM spind_internal.relationships;
SELECT * FROM spind_internal.decisions;
DELETE FROM spind_internal.decisions;

-- A note's author still sees it, and can still retract, after a revoke.
RESET ROLE;
REVOKE SELECT ON orders FROM regress_spind_reader;
SET ROLE regress_spind_reader;
SELECT decided_by, note FROM made;
SELECT spind_retract(1);
RESET ROLE;

-- Renames are followed.  Only a run or a check looks for a new table of the old name.
ALTER TABLE orders RENAME TO purchases;
ALTER TABLE purchases RENAME "Customer" TO buyer_id;
ALTER TABLE purchases ADD "Customer" int;
CREATE TABLE orders (id int, "Customer" int);
ALTER ROLE regress_spind_owner RENAME TO regress_spind_keeper;
TABLE made;

-- A decision outlasts its role, but not its columns.
REASSIGN OWNED BY regress_spind_keeper TO CURRENT_USER;
DROP ROLE regress_spind_keeper;
SELECT decided_by FROM made;
ALTER TABLE purchases DROP buyer_id;
SELECT count(*) FROM made;

DROP SCHEMA decisions CASCADE;
DROP ROLE regress_spind_reader, regress_spind_stranger;
