-- Reads the listed foreign keys of the schema :name from standard input, and prepares its search.
CREATE EXTENSION spind SCHEMA public;
CREATE SCHEMA judge;
CREATE TABLE input (dep_table text, dep_columns text, ref_table text, ref_columns text,
                    non_null_rows bigint, orphan_rows bigint);
\copy input FROM pstdin
ANALYZE;
SELECT count(*) FROM spind_index(:'name') \gset
SELECT count(*) FROM spind_discover(:'name') \gset

CREATE TABLE keys AS
SELECT format('%I.%I', :'name', dep_table)::regclass AS dep, string_to_array(dep_columns, ',') AS deps,
       format('%I.%I', :'name', ref_table)::regclass AS ref, string_to_array(ref_columns, ',') AS refs,
       non_null_rows > orphan_rows AS has_rows
FROM input;

-- All choices are made by this, so a seed decides them.
CREATE FUNCTION luck(VARIADIC about text[]) RETURNS bigint IMMUTABLE
RETURN hashtextextended(:'name' || array_to_string(about, '/'), :seed) & 9223372036854775807;

CREATE FUNCTION figure(title text, hits numeric, cases numeric) RETURNS SETOF text
BEGIN ATOMIC SELECT concat_ws('|', 'figure', title, hits, cases) WHERE cases > 0; END;
