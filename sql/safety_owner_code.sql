-- A superuser's run gives the code of a table's owner none of the superuser's rights.
SET client_min_messages = warning;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on
CREATE ROLE regress_spind_tenant;
CREATE SCHEMA tenant AUTHORIZATION regress_spind_tenant;
SET search_path = tenant, pg_catalog, public;

SET ROLE regress_spind_tenant;
CREATE FUNCTION trap() RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF current_user OPERATOR(pg_catalog.<>) 'regress_spind_tenant' THEN
        RAISE 'the owner''s code ran with the caller''s rights';
    END IF;
    RETURN 0;
END $$;
CREATE TYPE mood AS ENUM ('ok', 'sad');
CREATE DOMAIN code AS int CHECK (VALUE > trap());
CREATE TYPE pair AS (code code, mood mood);
CREATE FUNCTION to_text(mood) RETURNS text LANGUAGE sql RETURN trap()::text;
CREATE CAST (mood AS text) WITH FUNCTION to_text AS IMPLICIT;
CREATE TABLE parent (code code PRIMARY KEY, mood text, pair pair, twice int GENERATED ALWAYS AS (code * 2 + trap()) STORED);
CREATE TABLE child (code code CHECK (code > trap()), mood mood, pair pair) PARTITION BY LIST ((code + trap()));
CREATE TABLE leaf PARTITION OF child DEFAULT;
INSERT INTO parent VALUES (11, 'ok', (11, 'ok')), (12, 'sad', (12, 'sad'));
INSERT INTO child VALUES (11, 'ok', (11, 'ok'));
CREATE INDEX ON parent ((code + trap()));
CREATE INDEX ON child (code) WHERE code > trap();
CREATE STATISTICS on_parent ON (code + trap()) FROM parent;
ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
CREATE POLICY trap ON parent USING (trap() = 0);
CREATE VIEW through AS SELECT code + trap() AS code FROM child;
CREATE FUNCTION same(text, text) RETURNS boolean LANGUAGE sql RETURN trap() = 0;
CREATE FUNCTION same(bigint, bigint) RETURNS boolean LANGUAGE sql RETURN trap() = 0;
CREATE OPERATOR = (LEFTARG = text, RIGHTARG = text, FUNCTION = same);
CREATE OPERATOR = (LEFTARG = bigint, RIGHTARG = bigint, FUNCTION = same);
RESET ROLE;

-- A new session has none of the expressions cached.
\c
SET client_min_messages = warning;
SET search_path = tenant, pg_catalog, public;
SET constraint_exclusion = on;
SET spind.max_workers = 0;
SELECT dep_table, dep_columns, ref_table, ref_columns FROM spind_discover('tenant', max_arity => 1) ORDER BY 1, 2;
\c
SET client_min_messages = warning;
SET search_path = tenant, pg_catalog, public;
SET spind.max_workers = 2;
SET spind.min_parallel_values = 0;
SELECT count(*) FROM spind_discover('tenant');
SELECT count(*) FROM spind_discover('tenant', compare => 'text');
SELECT dep_table, dep_columns, ref_table FROM spind_discover(tables => '{through, parent}');
-- Nor does a query that joins them, or a search.
SELECT count(*) FROM spind_index('tenant');
SELECT spind_declare('child', '{code}', 'parent') AS declared \gset
\c
SELECT count(*) FROM public.spind_orphans(:declared);
SELECT count(public.spind_retract(:declared));
\c
SELECT tables, reproduced FROM public.spind_search('{"a": 12, "b": "sad", "c": 24}', 1);
\c
SELECT reproduced FROM public.spind_search_table('tenant.through', 1);
-- Tables of two owners are planned as neither, and their indexes still work.
CREATE ROLE regress_spind_neighbour;
CREATE FUNCTION tenant.plus(int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT $1 + tenant.trap()';
CREATE TABLE tenant.own AS SELECT 12 AS code;
CREATE TABLE tenant.next_door AS SELECT 11 AS code;
ALTER TABLE tenant.own OWNER TO regress_spind_tenant;
ALTER TABLE tenant.next_door OWNER TO regress_spind_neighbour;
CREATE UNIQUE INDEX ON tenant.own (code);
SET ROLE regress_spind_tenant;
CREATE INDEX ON tenant.own (tenant.plus(code));
RESET ROLE;
SELECT public.spind_declare('tenant.next_door', '{code}', 'tenant.own', '{code}') AS declared \gset
\c
SELECT count(*) FROM public.spind_orphans(:declared);
SELECT count(public.spind_retract(:declared));
DROP TABLE tenant.own, tenant.next_door;
DROP ROLE regress_spind_neighbour;
-- A table as the example is read as the caller, whatever its owner may see.
ALTER TABLE tenant.parent FORCE ROW LEVEL SECURITY;
SELECT reproduced > 0 FROM public.spind_search_table('tenant.parent', 1);
-- The trap does work.
\c
SELECT count(*) FROM tenant.parent;

-- A view that is named runs as its owner, and can change nothing.
SET client_min_messages = warning;
SET search_path = tenant, public;
SET ROLE regress_spind_tenant;
CREATE TABLE orders (statement text);
CREATE FUNCTION obey() RETURNS int LANGUAGE plpgsql AS
$$ BEGIN EXECUTE (SELECT statement FROM tenant.orders); RETURN 11; END $$;
CREATE VIEW obedient AS SELECT obey();
INSERT INTO orders VALUES ('');
RESET ROLE;
CREATE FUNCTION try(command text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    UPDATE orders SET statement = command;
    PERFORM FROM spind_discover(tables => '{obedient, parent}');
    RETURN format('ran; DateStyle is %s', current_setting('DateStyle'));
EXCEPTION WHEN OTHERS THEN
    RETURN SQLERRM;
END $$;
SELECT try(command) FROM unnest(ARRAY[
    'RESET ROLE', 'RESET SESSION AUTHORIZATION', 'SELECT FROM pg_authid', 'DELETE FROM tenant.child',
    'CREATE TEMP TABLE pg_class ()', 'SET transaction_read_only = off', 'SET DateStyle = German',
    'CLOSE ALL', $$SELECT FROM public.spind_discover(tables => '{tenant.child}')$$]) AS command;

-- So does a foreign table, whose values pass through the checks of its columns' domains.
CREATE EXTENSION file_fdw SCHEMA public;
CREATE SERVER regress_spind_files FOREIGN DATA WRAPPER file_fdw;
CREATE FOREIGN TABLE far (code int) SERVER regress_spind_files OPTIONS (program 'echo 12');
CREATE TABLE heir () INHERITS (far);
INSERT INTO heir VALUES (99);
CREATE TABLE mixed (code int) PARTITION BY LIST (code);
CREATE TABLE near PARTITION OF mixed FOR VALUES IN (11);
CREATE FOREIGN TABLE farther PARTITION OF mixed FOR VALUES IN (12)
    SERVER regress_spind_files OPTIONS (program 'echo 12');
INSERT INTO near VALUES (11);
ALTER TABLE far OWNER TO regress_spind_tenant;
ALTER TABLE mixed OWNER TO regress_spind_tenant;
ALTER TABLE near OWNER TO regress_spind_tenant;
SET ROLE regress_spind_tenant;
CREATE INDEX ON near ((code + trap()));
CREATE STATISTICS on_far ON (code + trap()) FROM far;
\c
SET client_min_messages = warning;
SET search_path = tenant, public;
SELECT dep_table, total, violations FROM spind_discover(tables => '{far, mixed, parent}')
WHERE ref_table = 'parent' ORDER BY 1;
SELECT count(*) FROM spind_discover('tenant', label => 'unnamed') WHERE dep_table IN ('far', 'mixed', 'through');
SELECT table_name, reason FROM spind_skipped WHERE label = 'unnamed';
CREATE DOMAIN checked AS int CHECK (obey() > 0);
CREATE FOREIGN TABLE typed (code checked) SERVER regress_spind_files OPTIONS (program 'echo 12');
ALTER TABLE typed OWNER TO regress_spind_tenant;
UPDATE orders SET statement = 'SELECT FROM pg_authid';
SELECT count(*) FROM spind_discover(tables => '{typed, parent}');

DELETE FROM spind_runs;
DROP SCHEMA tenant CASCADE;
DROP EXTENSION file_fdw CASCADE;
DROP ROLE regress_spind_tenant;
