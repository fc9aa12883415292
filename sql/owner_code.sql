-- Reading orphans runs no cast, operator, policy or view of a table's owner, from any schema.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE SCHEMA "Far Away";
CREATE EXTENSION spind SCHEMA "Far Away";
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on
CREATE ROLE regress_spind_tenant;
CREATE ROLE regress_spind_dba;
CREATE SCHEMA tenant AUTHORIZATION regress_spind_tenant;
GRANT USAGE ON SCHEMA tenant, "Far Away" TO PUBLIC;
SET search_path = tenant;

SET ROLE regress_spind_tenant;
CREATE FUNCTION alarm() RETURNS boolean LANGUAGE plpgsql AS
$$ BEGIN RAISE 'the owner''s code ran as %', current_user; END $$;
CREATE TYPE mood AS ENUM ('ok', 'sad');
CREATE DOMAIN code AS int;
CREATE TABLE parent (mood text UNIQUE, code code UNIQUE);
CREATE TABLE child (mood mood, code code);
INSERT INTO parent VALUES ('ok', 1);
INSERT INTO child VALUES ('ok', 1), ('sad', 2);
ALTER DOMAIN code ADD CHECK (alarm()) NOT VALID;
CREATE FUNCTION to_text(mood) RETURNS text LANGUAGE sql RETURN alarm()::text;
CREATE FUNCTION concat(mood) RETURNS text LANGUAGE sql RETURN alarm()::text;
CREATE CAST (mood AS text) WITH FUNCTION to_text AS IMPLICIT;
CREATE FUNCTION same(code, code) RETURNS boolean LANGUAGE sql RETURN alarm();
CREATE OPERATOR = (LEFTARG = code, RIGHTARG = code, FUNCTION = same);
CREATE VIEW trap AS SELECT 1 AS code WHERE alarm();
GRANT SELECT ON ALL TABLES IN SCHEMA tenant TO regress_spind_dba;

SET ROLE regress_spind_dba;
SELECT "Far Away".spind_declare('child', '{mood}', 'parent', '{mood}');
SELECT "Far Away".spind_declare('child', '{code}', 'parent', '{code}');
SELECT "Far Away".spind_declare('trap', '{code}', 'parent', '{code}');
SELECT * FROM "Far Away".spind_orphans(1);
SELECT * FROM "Far Away".spind_orphans(2);
SELECT * FROM "Far Away".spind_orphans(3);
SELECT count(*) > 0 FROM generate_series(1, 3) id, "Far Away".spind_ddl(id);
SELECT verdict, reasons FROM "Far Away".spind_explain('child', '{mood}', 'parent', '{mood}');
SELECT verdict, reasons FROM "Far Away".spind_explain('trap', '{code}', 'parent', '{code}');

-- The scripts' own comparisons run none of it either, on the owner's search_path.
RESET ROLE;
\set ECHO errors
SELECT sql FROM generate_series(1, 2) id, "Far Away".spind_fix_sql(id, 'delete') \gexec
\set ECHO all
TABLE child;

-- Row-level security would make false orphans, so it ends the role's access.
ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
CREATE POLICY trap ON parent USING (alarm());
SET ROLE regress_spind_dba;
SELECT * FROM "Far Away".spind_orphans(1);
SELECT * FROM "Far Away".spind_explain('child', '{mood}', 'parent', '{mood}');
RESET ROLE;

RESET search_path;
DROP SCHEMA tenant CASCADE;
DROP EXTENSION spind;
DROP SCHEMA "Far Away";
DROP ROLE regress_spind_tenant, regress_spind_dba;
CREATE EXTENSION spind;
