-- spind_ddl: what each plan says, that it runs, and that nothing is left afterwards.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA ddl;
SET search_path = ddl, public;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

CREATE TABLE customers (id int PRIMARY KEY);
CREATE TABLE orders (customer_id int);
INSERT INTO customers VALUES (1), (2);
INSERT INTO orders VALUES (1), (2), (NULL);
SELECT spind_declare('orders', '{customer_id}', 'customers') AS id \gset
SELECT * FROM spind_ddl(:id);
SELECT count(*) FROM pg_constraint WHERE conrelid = 'orders'::regclass;
\set run '\\set ECHO none \\\\ SELECT sql FROM spind_ddl(:id) \\gexec \\set ECHO all'
:run
SELECT conname, convalidated, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'orders'::regclass;
SELECT count(*) FROM spind_ddl(:id);
SHOW lock_timeout;

-- What the steps do, without what lets them be run twice and undone.
CREATE FUNCTION plan(id bigint) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT act[1] FROM spind_ddl(id),
        regexp_matches(sql, '(CREATE (?:UNIQUE )?INDEX [^;]*|ALTER TABLE (?:ONLY )?\S+ (?:ADD|VALIDATE|ALTER) [^;\n]*)', 'g') act
$$;

-- A validation that failed leaves only itself.
CREATE TABLE tickets (customer_id int, opened date);
CREATE INDEX ON tickets (customer_id, opened);
INSERT INTO tickets VALUES (1), (3);
SELECT spind_declare('tickets', '{customer_id}', 'customers') AS id \gset
:run
SELECT plan(:id);

-- Indexes that do not find a parent's children, and a name that is taken.
CREATE TABLE visits (day date, customer_id int);
CREATE INDEX ON visits (day, customer_id);
CREATE INDEX ON visits (day) INCLUDE (customer_id);
CREATE INDEX ON visits (customer_id) WHERE day IS NULL;
SELECT spind_declare('visits', '{customer_id}', 'customers') AS id \gset
SELECT plan(:id);
CREATE INDEX ON visits (customer_id) WHERE customer_id IS NOT NULL;
SELECT plan(:id);

-- Unique indexes that a foreign key cannot use, and the invalid one that a failed build leaves.
CREATE TABLE codes (short text, code text, CONSTRAINT later UNIQUE (short) DEFERRABLE);
CREATE UNIQUE INDEX in_use ON codes (short) WHERE short IS NOT NULL;
CREATE TABLE uses (short varchar(5) PRIMARY KEY, code text UNIQUE);
SELECT spind_declare('uses', '{short}', 'codes', '{short}') AS id \gset
SELECT plan(:id);
INSERT INTO codes (short, code) VALUES ('a', 'twice'), ('b', 'twice');
SELECT spind_declare('uses', '{code}', 'codes', '{code}') AS id \gset
\set VERBOSITY terse
:run
CREATE TABLE script AS SELECT step, sql FROM spind_ddl(:id);
\set run_saved '\\set ECHO none \\\\ SELECT sql FROM script ORDER BY step \\gexec \\set ECHO all'
:run_saved
UPDATE codes SET code = 'once' WHERE short = 'b';
:run_saved
:run_saved
SELECT count(*) FROM spind_ddl(:id);
SELECT count(*) FROM pg_index WHERE indrelid = 'codes'::regclass AND NOT indisvalid;

-- A whole key, in the table itself, named in another order than the table's.
CREATE TABLE nodes (parent_id int, id int, tenant_id int, PRIMARY KEY (tenant_id, id));
INSERT INTO nodes VALUES (NULL, 1, 7), (1, 2, 7);
SELECT spind_declare('nodes', '{tenant_id,parent_id}', 'nodes') AS id \gset
SELECT plan(:id);
:run

-- Placeholders become nulls, and the column stops producing them.
CREATE TABLE folders (id int PRIMARY KEY, parent_id int NOT NULL DEFAULT -1);
INSERT INTO folders VALUES (1, 0), (2, -1), (3, 1);
SELECT spind_declare('folders', '{parent_id}', 'folders') AS id \gset
SELECT plan(:id);
SELECT lock, note FROM spind_ddl(:id) WHERE sql ~ 'UPDATE';
:run
SELECT * FROM folders ORDER BY id;
SELECT count(*) FROM spind_ddl(:id);

-- A change of type names what stands in its way, and never rounds.
CREATE TYPE size AS ENUM ('s', 'm');
CREATE TABLE targets (id int UNIQUE, token uuid UNIQUE, size size UNIQUE, code text COLLATE "C" UNIQUE);
INSERT INTO targets VALUES (17, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 's', '5');
CREATE TABLE imports (id numeric DEFAULT 17, token text DEFAULT 'none', size text, code int);
INSERT INTO imports VALUES (17.00, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 's', 5), (16.5, '', 'xl', NULL);
CREATE VIEW import_sizes AS SELECT size FROM imports;
SELECT array_agg(spind_declare('imports', ARRAY[name], 'targets', ARRAY[name])) AS ids
FROM unnest('{id,token,size,code}'::text[]) name \gset
SELECT substring(sql FROM 'ALTER TABLE ddl.imports [^;]*'), lock, note
FROM unnest(:'ids'::bigint[]) id, spind_ddl(id) WHERE sql ~ ' TYPE ';
\set ECHO none
SELECT sql FROM spind_ddl((:'ids'::bigint[])[1]) WHERE sql ~ ' TYPE ' \gexec
\set ECHO all
DROP VIEW import_sizes;
UPDATE imports SET id = NULL, size = NULL WHERE id = 16.5;
\set ECHO errors
SELECT sql FROM unnest(:'ids'::bigint[]) id, spind_ddl(id) \gexec
\set ECHO all
SELECT count(*) FROM pg_constraint WHERE conrelid = 'imports'::regclass AND convalidated;

-- So do checks, generated columns, and indexes with the column in an expression or a predicate.
CREATE TABLE slips (customer_id text CHECK (customer_id <> 'x'), note text CHECK (note <> ''),
                    width int GENERATED ALWAYS AS (length(customer_id)) STORED);
CREATE INDEX slips_lower ON slips (lower(customer_id));
CREATE INDEX slips_filled ON slips (note) WHERE customer_id <> '';
CREATE INDEX slips_unharmed ON slips (customer_id, lower(note)) WHERE note <> 'x';
SELECT spind_declare('slips', '{customer_id}', 'customers') AS id \gset
SELECT note FROM spind_ddl(:id) WHERE sql ~ ' TYPE ';
ALTER TABLE slips DROP CONSTRAINT slips_customer_id_check, DROP COLUMN width;
DROP INDEX slips_lower, slips_filled;
:run

-- And so do other operator classes, and a publication's list of columns.
CREATE TABLE chits (customer_id text);
CREATE INDEX chits_prefix ON chits (customer_id text_pattern_ops);
CREATE INDEX chits_tree ON chits USING spgist (customer_id);
SET client_min_messages = error;
CREATE PUBLICATION regress_chits FOR TABLE chits (customer_id);
SET client_min_messages = warning;
SELECT spind_declare('chits', '{customer_id}', 'customers') AS id \gset
SELECT note FROM spind_ddl(:id) WHERE sql ~ ' TYPE ';
DROP INDEX chits_prefix, chits_tree;
DROP PUBLICATION regress_chits;
:run

-- It cuts nothing short.  A spelling that it would change is corrected first, and saved.
CREATE TABLE grades (code "char" PRIMARY KEY);
CREATE TABLE pupils (grade text, customer_id text);
INSERT INTO grades VALUES ('A');
INSERT INTO pupils VALUES ('A', '1'), ('Absent', '002');
SELECT spind_declare('pupils', '{grade}', 'grades') AS id \gset
:run
SELECT spind_declare('pupils', '{customer_id}', 'customers') AS id \gset
:run
SELECT *, pg_typeof(customer_id) FROM pupils;
SELECT format('spind_saved_%s_1_pupils_corrected', :id) AS saved \gset
TABLE :saved;

-- A number gets back the zeros that it lost.
CREATE TABLE districts (code char(3) PRIMARY KEY);
CREATE TABLE votes (district int);
INSERT INTO districts VALUES ('007'), ('120');
INSERT INTO votes VALUES (7), (120);
SELECT spind_declare('votes', '{district}', 'districts') AS id \gset
:run
SELECT district, (SELECT count(*) FROM spind_ddl(:id)) FROM votes ORDER BY 1;

-- An index is built only if the key's checks can use it, and only such an index counts.
CREATE TABLE amounts (id numeric PRIMARY KEY, code text UNIQUE);
CREATE TABLE shares (amount_id int, code text);
CREATE INDEX ON shares (code COLLATE "POSIX");
SELECT spind_declare('shares', '{amount_id}', 'amounts') AS id \gset
SELECT plan(:id);
SELECT substring(note FROM 'The key''s checks.*') FROM spind_ddl(:id) WHERE sql ~ 'ADD CONSTRAINT';
SELECT plan(spind_declare('shares', '{code}', 'amounts', '{code}'));

-- Where no constraint can be made, the plan is a query.
CREATE TABLE animals (id int PRIMARY KEY);
CREATE TABLE cats () INHERITS (animals);
CREATE UNLOGGED TABLE cache (id int PRIMARY KEY);
CREATE MATERIALIZED VIEW summary AS SELECT 1 AS id;
CREATE TABLE events (id int, day date) PARTITION BY RANGE (day);
SELECT array_agg(spind_declare('tickets', '{customer_id}', parent, '{id}')) AS ids
FROM unnest('{animals,cache,summary,events}'::regclass[]) parent \gset
SELECT note FROM unnest(:'ids'::bigint[]) id, spind_ddl(id);
SELECT sql FROM spind_ddl((:'ids'::bigint[])[3]) \gexec
CREATE DOMAIN some_size AS size;
CREATE TABLE sizes (size some_size PRIMARY KEY);
SELECT note FROM spind_ddl(spind_declare('imports', '{size}', 'sizes'));

-- Odd names, long names, and names that would collide, in plans that are all printed at once.
CREATE SCHEMA "Odd ""Schema""";
CREATE TABLE "Odd ""Schema"""."select" ("Group %s" int);
INSERT INTO "Odd ""Schema"""."select" VALUES (1);
SELECT format('CREATE TABLE "Odd ""Schema""".%I (%I int NOT NULL DEFAULT 0); '
              'INSERT INTO "Odd ""Schema""".%1$I VALUES (1), (0)', tab, col) AS sql
INTO TEMPORARY creations
FROM (VALUES ('a_b', 'c'), ('a', 'b_c'), ('user', 'order'), (E'x''; DROP\nTABLE y; --', '$$ 100%'),
             ('batch', 'batch'), ('dep', 'ref'), ('back\slash', ':id'),
             (repeat('t', 62) || '1', repeat('c', 63)), (repeat('t', 62) || '2', repeat('c', 63)),
             (repeat('é', 31), 'ü')) AS names (tab, col);
\set ECHO errors
TABLE creations \gexec
SELECT array_agg(spind_declare(c.oid, ARRAY[attname::text], '"Odd ""Schema"""."select"', '{"Group %s"}')) AS ids
FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum = 1
WHERE relnamespace = '"Odd ""Schema"""'::regnamespace AND relname <> 'select' \gset
SELECT sql FROM unnest(:'ids'::bigint[]) id, spind_ddl(id) \gexec
\set ECHO all
SELECT count(*) FILTER (WHERE convalidated) FROM pg_constraint
WHERE connamespace = '"Odd ""Schema"""'::regnamespace AND contype = 'f';
SELECT count(*) FROM unnest(:'ids'::bigint[]) id, spind_ddl(id);
SELECT relname FROM pg_class WHERE relnamespace = '"Odd ""Schema"""'::regnamespace AND relkind = 'i' ORDER BY 1;

\set VERBOSITY default
SELECT * FROM spind_ddl(999);
SELECT * FROM spind_ddl(NULL);
DROP TABLE orders;
SELECT * FROM spind_ddl(1);
ALTER TABLE tickets DROP COLUMN customer_id;
SELECT * FROM spind_orphans(2);

DROP SCHEMA ddl, "Odd ""Schema""" CASCADE;
