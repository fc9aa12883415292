-- Plans for partitioned tables.  Their steps differ between server versions, so this test looks at
-- the outcome, and checks after each step that the plan is the rest of the one before.
SET client_min_messages = warning;
CREATE SCHEMA parts;
SET search_path = parts, public;
\pset format unaligned
\pset tuples_only on

CREATE TABLE accounts (id int) PARTITION BY HASH (id);
CREATE TABLE accounts_0 PARTITION OF accounts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE accounts_1 PARTITION OF accounts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO accounts SELECT generate_series(1, 10);

-- Two levels, columns in another order, and a partition that has its index already.
CREATE TABLE entries (year int, account_id int) PARTITION BY LIST (year);
CREATE TABLE entries_1 (account_id int, year int);
ALTER TABLE entries ATTACH PARTITION entries_1 FOR VALUES IN (1);
CREATE TABLE entries_rest PARTITION OF entries DEFAULT PARTITION BY LIST (year);
CREATE TABLE entries_2 PARTITION OF entries_rest FOR VALUES IN (2);
CREATE TABLE entries_3 PARTITION OF entries_rest FOR VALUES IN (3);
CREATE INDEX kept ON entries_3 (account_id);
INSERT INTO entries SELECT 1 + n % 3, n FROM generate_series(1, 10) n;
SELECT spind_declare('entries', '{account_id}', 'accounts', '{id}') AS id \gset

-- What a step does, without what lets it be run twice and undone.
CREATE FUNCTION act(sql text) RETURNS text LANGUAGE sql AS
$$ SELECT substring(sql FROM '(CREATE [^;]*|ALTER INDEX \S+ ATTACH [^;]*|ALTER TABLE [^;]*)') $$;
CREATE FUNCTION plan(id bigint, after int DEFAULT 0) RETURNS text[] LANGUAGE sql AS
$$ SELECT ARRAY(SELECT act(sql) FROM spind_ddl(id) WHERE step > after AND act(sql) IS NOT NULL) $$;
SELECT sql FROM unnest(plan(:id)) sql WHERE sql ~ 'INDEX';
SELECT count(*) > 0 FROM unnest(plan(:id)) sql WHERE sql ~ 'NOT VALID';

CREATE TABLE wrong_after (step bigint);
\set ECHO errors
SELECT sql, format('INSERT INTO wrong_after SELECT %s WHERE plan(%s) <> %L', step, :id, plan(:id, step))
FROM spind_ddl(:id) \gexec
\set ECHO all
TABLE wrong_after;

-- Each table has one valid constraint, and the root's has adopted the others.
CREATE VIEW outcome AS
SELECT conrelid::regclass::text, convalidated, conparentid <> 0, confdeltype FROM pg_constraint
WHERE connamespace = 'parts'::regnamespace AND confrelid = 'accounts'::regclass ORDER BY 1;
TABLE outcome;
SELECT count(*), bool_and(indisvalid) FROM pg_index JOIN pg_partition_tree('entries') ON indrelid = relid;
\set VERBOSITY sqlstate
INSERT INTO entries VALUES (2, 11);
DROP TABLE entries;

-- An action that every partition has already is kept.  One that only some have is not spread.
CREATE TABLE notes (year int, account_id int) PARTITION BY LIST (year);
CREATE TABLE notes_1 PARTITION OF notes FOR VALUES IN (1);
CREATE TABLE notes_2 PARTITION OF notes FOR VALUES IN (2);
ALTER TABLE notes_1 ADD FOREIGN KEY (account_id) REFERENCES accounts (id) ON DELETE CASCADE;
SELECT spind_declare('notes', '{account_id}', 'accounts', '{id}') AS id \gset
SELECT count(*) FROM unnest(plan(:id)) sql WHERE sql ~ 'CASCADE';
ALTER TABLE notes_2 ADD FOREIGN KEY (account_id) REFERENCES accounts (id) ON DELETE CASCADE;
\set ECHO errors
SELECT sql FROM spind_ddl(:id) \gexec
\set ECHO all
TABLE outcome;

-- A build that failed in one partition, in a plan that ran on regardless.
CREATE TABLE codes (code int) PARTITION BY LIST (code);
CREATE TABLE codes_1 PARTITION OF codes FOR VALUES IN (1);
CREATE TABLE codes_2 PARTITION OF codes FOR VALUES IN (2);
INSERT INTO codes VALUES (1), (2), (2);
CREATE TABLE uses (code int PRIMARY KEY);
SELECT spind_declare('uses', '{code}', 'codes', '{code}') AS id \gset
CREATE TABLE script AS SELECT step, sql FROM spind_ddl(:id);
\set ECHO none
SELECT sql FROM script ORDER BY step \gexec
\set ECHO all
TRUNCATE codes_2;
\set ECHO errors
SELECT sql FROM script ORDER BY step \gexec
\set ECHO all
SELECT plan(:id);
SELECT indexrelid::regclass, indisvalid FROM pg_index JOIN pg_partition_tree('codes') ON indrelid = relid
ORDER BY indexrelid::regclass::text;

-- An invalid index that someone has attached goes with its whole tree.
CREATE TABLE marks (code int) PARTITION BY LIST (code);
CREATE TABLE marks_1 PARTITION OF marks DEFAULT;
INSERT INTO marks VALUES (1), (1);
CREATE UNIQUE INDEX marks_code_key ON ONLY marks (code);
CREATE UNIQUE INDEX CONCURRENTLY failed ON marks_1 (code);
ALTER INDEX marks_code_key ATTACH PARTITION failed;
DELETE FROM marks;
SELECT spind_declare('codes', '{code}', 'marks', '{code}') AS id \gset
DELETE FROM codes;
\set ECHO errors
SELECT sql FROM spind_ddl(:id) \gexec
\set ECHO all
SELECT plan(:id);

DROP SCHEMA parts CASCADE;
