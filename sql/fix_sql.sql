-- spind_fix_sql: each strategy repairs what it should, saves it, and refuses what it cannot save.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA fix;
SET search_path = fix, public;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on
\pset null (null)

CREATE TABLE customers (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text NOT NULL DEFAULT '?');
INSERT INTO customers (name) VALUES ('a'), ('b');
CREATE TABLE original (n int, customer_id int);
INSERT INTO original VALUES (1, 1), (2, 8), (3, 8), (4, 9), (5, 0), (6, NULL);
CREATE TABLE orders AS TABLE original;
SELECT spind_declare('orders', '{customer_id}', 'customers');

SELECT step, regexp_replace(sql, 'relations \d+ and \d+', 'relations', 'g'), lock, note
FROM spind_fix_sql(1, 'set_null');
\set ECHO errors
SELECT sql FROM spind_fix_sql(1, 'set_null') \gexec
\set ECHO all
SELECT * FROM orders ORDER BY n;
SELECT * FROM spind_saved_1_1_orders ORDER BY n;

-- A placeholder means "none": its row is not deleted, and gets no parent.
TRUNCATE orders;
INSERT INTO orders TABLE original;
SELECT * FROM spind_recount(1);
\set ECHO errors
SELECT sql FROM spind_fix_sql(1, 'delete') \gexec
\set ECHO all
SELECT * FROM orders ORDER BY n;
SELECT * FROM spind_saved_1_2_orders ORDER BY n;

TRUNCATE orders;
INSERT INTO orders TABLE original;
SELECT * FROM spind_recount(1);
\set ECHO errors
SELECT sql FROM spind_fix_sql(1, ' Insert Parent') \gexec
\set ECHO all
SELECT * FROM spind_saved_1_1_customers ORDER BY id;
INSERT INTO customers DEFAULT VALUES RETURNING id;

-- Text that names an existing parent in another spelling, or that will not cast, gets no parent.
CREATE TABLE imports (customer text);
INSERT INTO imports VALUES ('01'), ('20'), ('020'), ('n/a');
SELECT spind_declare('imports', '{customer}', 'customers') AS id \gset
\set ECHO errors
SELECT sql FROM spind_fix_sql(:id, 'insert_parent') \gexec
\set ECHO all
SELECT id FROM spind_saved_2_1_customers;

-- Batches commit apart, and a row's position means nothing in another partition.
CREATE TABLE events (day int, customer_id int NOT NULL) PARTITION BY LIST (day);
CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1);
CREATE TABLE events_2 (customer_id int NOT NULL, day int);
ALTER TABLE events ATTACH PARTITION events_2 FOR VALUES IN (2);
INSERT INTO events SELECT 1, 77 FROM generate_series(1, 12000);
INSERT INTO events SELECT 2, 1 FROM generate_series(1, 100);
SELECT spind_declare('events', '{customer_id}', 'customers') AS id \gset
\set ECHO errors
SELECT sql FROM spind_fix_sql(:id, 'set_null') \gexec
\set ECHO all
SELECT day, customer_id, count(*), count(DISTINCT xmin::text) FROM events GROUP BY 1, 2 ORDER BY 1;
SELECT day, customer_id, count(*) FROM spind_saved_3_1_events GROUP BY 1, 2;

-- In a whole key the tenant stays.
CREATE TABLE nodes (tenant_id int, id int, parent_id int, PRIMARY KEY (tenant_id, id));
INSERT INTO nodes VALUES (1, 1, NULL), (1, 2, 1), (2, 2, 1), (2, 3, 2), (2, 4, 3);
CREATE TABLE tags (node_id int, tenant_id int);
INSERT INTO tags VALUES (3, 1), (3, 2);
SELECT spind_declare('tags', '{tenant_id,node_id}', 'nodes') AS id \gset
\set ECHO errors
SELECT sql FROM spind_fix_sql(:id, 'set_null') \gexec
\set ECHO all
SELECT * FROM tags ORDER BY tenant_id;

-- A near miss is corrected where one parent fits and the column can hold it.  No other strategy
-- touches one.
CREATE TABLE roles (name text PRIMARY KEY);
CREATE TABLE staff (role varchar(6));
INSERT INTO roles VALUES ('Admin'), ('0042'), ('dup'), ('DUP'), ('0000007');
INSERT INTO staff VALUES ('Admin'), ('admin'), (' ADMIN'), ('42'), ('Dup'), ('7'), ('ghost');
SELECT spind_declare('staff', '{role}', 'roles') AS id \gset
SELECT strategy, note FROM unnest('{correct,set_null,delete,insert_parent}'::text[]) strategy,
                           spind_fix_sql(:id, strategy) WHERE step = 3;
\set ECHO errors
SELECT sql FROM unnest('{correct,delete}'::text[]) strategy, spind_fix_sql(:id, strategy) \gexec
\set ECHO all
SELECT string_agg(role, ',' ORDER BY role) FROM staff;
SELECT note FROM spind_fix_sql(:id, 'delete') WHERE step = 2;

-- A new parent is never a value cut short or rounded.
CREATE TABLE short_codes (code varchar(3) PRIMARY KEY, rate numeric(3, 1) UNIQUE, small smallint UNIQUE);
CREATE TABLE long_codes (code text, rate numeric, small int);
INSERT INTO long_codes VALUES ('abc', 1.5, 7), ('abcdef', 2.25, 70000);
SELECT note FROM spind_fix_sql(spind_declare('long_codes', '{code}', 'short_codes'), 'insert_parent') WHERE step = 3;
ALTER TABLE short_codes DROP CONSTRAINT short_codes_pkey, ALTER code DROP NOT NULL;
\set ECHO errors
SELECT sql FROM unnest('{code,rate,small}'::text[]) name,
    spind_fix_sql(spind_declare('long_codes', ARRAY[name], 'short_codes', ARRAY[name]), 'insert_parent') \gexec
\set ECHO all
TABLE short_codes;

-- A sequence is moved past the new keys, whoever owns it, but not for a stray one, and never back.
CREATE SEQUENCE loose;
CREATE TABLE makers (id int PRIMARY KEY DEFAULT nextval('loose'));
CREATE TABLE parts AS SELECT unnest('{50,2147483647}'::int[]) AS maker_id;
SELECT spind_declare('parts', '{maker_id}', 'makers') AS id \gset
\set ECHO errors
SELECT sql FROM spind_fix_sql(:id, 'insert_parent') \gexec
\set ECHO all
INSERT INTO makers DEFAULT VALUES RETURNING id;
INSERT INTO parts VALUES (20);
SELECT orphan_rows FROM spind_recount(:id);
\set ECHO errors
SELECT sql FROM spind_fix_sql(:id, 'insert_parent') \gexec
\set ECHO all
INSERT INTO makers DEFAULT VALUES RETURNING id;

-- Values that a foreign key finds equal are no orphans, though they print differently.
CREATE TABLE codes (code char(8) PRIMARY KEY, span numrange UNIQUE, body jsonb UNIQUE);
INSERT INTO codes SELECT 'C' || i, numrange(i, i + 1), to_jsonb(i) FROM generate_series(1, 200) i;
CREATE TABLE uses AS SELECT code::varchar AS code, span, body FROM codes, generate_series(1, 2);
INSERT INTO uses VALUES ('C1   ', numrange(1.0, 2), '1.0');
SELECT count(*) > 0 FROM spind_discover(tables => '{codes, uses}');
SELECT dep_columns, orphan_rows, status FROM spind_fk_suggestions WHERE dep_table = 'uses' ORDER BY 1;
INSERT INTO uses VALUES ('nowhere', NULL, NULL);
SELECT dep_columns, r.orphan_rows FROM spind_fk_suggestions s, spind_recount(s.id) r WHERE dep_table = 'uses' ORDER BY 1;

-- Only the table's owner is granted the saved rows, and a backup still works.
CREATE ROLE regress_spind_tenant;
CREATE ROLE regress_spind_owner;
ALTER TABLE uses OWNER TO regress_spind_owner;
GRANT USAGE ON SCHEMA fix TO regress_spind_tenant, regress_spind_owner;
ALTER DEFAULT PRIVILEGES IN SCHEMA fix GRANT ALL ON TABLES TO regress_spind_tenant, PUBLIC;
\set ECHO errors
SELECT sql FROM unnest('{body,code,span}'::text[]) name,
                spind_fix_sql(spind_declare('uses', ARRAY[name], 'codes', ARRAY[name]), 'delete') \gexec
\set ECHO all
SELECT count(*) FROM uses;
SELECT format('spind_saved_%s_1_uses', id) AS saved FROM spind_decisions
WHERE dep_table = 'uses' AND dep_columns = '{code}' \gset
SET ROLE regress_spind_owner;
SELECT code FROM :saved;
RESET ROLE;
SELECT has_table_privilege('regress_spind_tenant', :'saved', 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE');
SELECT relrowsecurity FROM pg_class WHERE oid = :'saved'::regclass;
-- Those of a table with row security stay hidden, whatever is granted later.
ALTER TABLE uses ENABLE ROW LEVEL SECURITY;
\set ECHO errors
SELECT sql FROM spind_decisions, spind_undo_sql(id) WHERE dep_table = 'uses' AND dep_columns = '{code}' \gexec
SELECT sql FROM spind_fix_sql(spind_declare('uses', '{code}', 'codes', '{code}'), 'delete') \gexec
\set ECHO all
SELECT count(*) FROM :saved;
GRANT SELECT ON ALL TABLES IN SCHEMA fix TO regress_spind_tenant;
SET ROLE regress_spind_tenant;
SELECT count(*) FROM :saved;
RESET ROLE;
ALTER DEFAULT PRIVILEGES IN SCHEMA fix REVOKE ALL ON TABLES FROM PUBLIC;
DROP OWNED BY regress_spind_tenant, regress_spind_owner;
DROP ROLE regress_spind_tenant, regress_spind_owner;

-- Refusals.
SELECT * FROM spind_fix_sql(1, 'cascade');
SELECT * FROM spind_fix_sql(1, NULL);
CREATE TABLE profiles (customer_id int PRIMARY KEY);
SELECT spind_declare('profiles', '{customer_id}', 'customers') AS id \gset
SELECT * FROM spind_fix_sql(:id, 'set_null');
ALTER TABLE customers ALTER name DROP DEFAULT;
SELECT * FROM spind_fix_sql(:id, 'insert_parent');
CREATE TABLE former_customers () INHERITS (customers);
SELECT * FROM spind_fix_sql(1, 'delete');

DROP SCHEMA fix CASCADE;
