-- A view or a foreign table yields the rows that the caller's SELECT would, under any settings,
-- while its values compare with a table's as ever.
SET client_min_messages = warning;
\pset format unaligned
\pset tuples_only on
CREATE EXTENSION file_fdw SCHEMA public;
CREATE SERVER regress_spind_files FOREIGN DATA WRAPPER file_fdw;
CREATE ROLE regress_spind_viewer;
CREATE SCHEMA session AUTHORIZATION regress_spind_viewer;
SET search_path = session, public;
SET DateStyle = 'German, DMY';
SET IntervalStyle = sql_standard;
SET TimeZone = 'Asia/Tokyo';
SET extra_float_digits = -14;
SET bytea_output = escape;
SET quote_all_identifiers = on;

CREATE FOREIGN TABLE file (day date, at timestamptz, span interval) SERVER regress_spind_files
    OPTIONS (format 'csv', program 'echo "03/04/2024,2024-01-01 09:00,-1 2:00:00"; echo "25/04/2024,,"');
CREATE TABLE file_copy AS TABLE file;

SET ROLE regress_spind_viewer;
-- More rows than one batch.
CREATE TABLE events AS
SELECT i, timestamptz '2024-01-01 20:00+00' + i * interval '1 day' AS at, i + 0.25::float8 AS amount
FROM generate_series(1, 3000) i;
CREATE FUNCTION last_event() RETURNS int LANGUAGE plpgsql STABLE AS 'BEGIN RETURN (SELECT max(i) FROM events); END';
CREATE VIEW derived AS
SELECT at::date AS day, at::text AS at_text, amount::text AS amount_text, (i * interval '1 day')::text AS span_text,
       int4send(i)::text AS bytes_text, quote_ident('a' || i) AS name, (SELECT last_event()) AS last,
       -- These are compared by how they print.
       ARRAY[at] AS ats, ARRAY[amount] AS amounts, ARRAY[int4send(i)] AS bytes, 'events'::regclass AS rel
FROM events;
CREATE TABLE derived_copy AS TABLE derived;

CREATE TABLE guarded AS SELECT generate_series(1, 10) AS n;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY low ON guarded USING (n <= 4);
CREATE VIEW filtered AS TABLE guarded;
CREATE TABLE filtered_copy AS TABLE filtered;
RESET ROLE;

-- Each column is within its copy, and holds all of that.
CREATE FUNCTION equal_columns(rel text, compare text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(name, ' ' ORDER BY name) FROM (
        SELECT dep_columns[1] AS name
        FROM spind_discover(tables => ARRAY[rel, rel || '_copy']::regclass[], threshold => 1, max_arity => 1,
                            compare => compare, store => false)
        WHERE dep_columns = ref_columns GROUP BY 1 HAVING count(*) = 2) both_ways $$;
PREPARE compared AS
SELECT rel, compare, equal_columns(rel, compare)
FROM unnest('{file,derived,filtered}'::text[]) rel, unnest('{value,text}'::text[]) compare ORDER BY 1, 2;
SET spind.max_workers = 0;
EXECUTE compared;
SET spind.max_workers = 2;
SET spind.min_parallel_values = 0;
SET spind.chunk_rows = 1500;
EXECUTE compared;

-- A search reads its example in the same way.
CREATE SCHEMA indexed;
CREATE TABLE indexed.holidays AS SELECT day AS holiday FROM file;
CREATE TABLE indexed.names AS SELECT name AS title FROM derived;
SELECT tables_read FROM spind_index('indexed');
SELECT tables FROM spind_search_table('file', 1);
CREATE VIEW example AS SELECT name FROM derived WHERE last > 0;
SELECT tables FROM spind_search_table('example', 1);

RESET ALL;
SET client_min_messages = warning;
DROP SCHEMA session, indexed CASCADE;
SELECT tables_forgotten FROM spind_index('public');
DROP EXTENSION file_fdw CASCADE;
DROP ROLE regress_spind_viewer;
DELETE FROM spind_runs;
