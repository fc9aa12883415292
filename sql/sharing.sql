-- Decisions travel by name to another copy of the tables.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on
CREATE PROCEDURE pg_temp.build() LANGUAGE plpgsql AS $$
BEGIN
    DROP SCHEMA IF EXISTS "Share" CASCADE;
    CREATE SCHEMA "Share";
    SET search_path = "Share", public;
    CREATE TABLE shops (id int PRIMARY KEY);
    CREATE TABLE vans (id int PRIMARY KEY);
    INSERT INTO shops SELECT generate_series(1, 50);
    INSERT INTO vans SELECT generate_series(1, 50);
    CREATE TABLE drops AS SELECT id AS shop_id, 1 AS "by ""way""", ARRAY[1] AS stops FROM shops, generate_series(1, 2);
    CREATE TABLE tags AS SELECT kind AS owner_type, id AS owner_id, 0 AS n FROM shops, unnest('{Shop,Van}'::text[]) kind;
END $$;
CALL pg_temp.build();
SELECT count(*) > 0 FROM spind_discover();
SELECT spind_reject(id, E'it''s a\n"rating", naïvely') FROM spind_fk_suggestions WHERE dep_columns = '{shop_id}';
SELECT spind_accept(id) FROM spind_fk_suggestions WHERE condition ~ 'Van';
SELECT spind_declare('drops', ARRAY['by "way"'], 'vans') > 0, spind_declare('drops', '{stops[]}', 'shops') > 0;
SELECT spind_export('decisions') AS file \gset
\echo :file
SELECT spind_export('decisions', around => 'tags');

-- Also as Windows saves it, with comments, and twice.
DROP EXTENSION spind;
CREATE EXTENSION spind SCHEMA public;
CALL pg_temp.build();
SELECT spind_import(U&'\FEFF' || replace(:'file' || E'\n  # ours\n' || :'file', E'\n', E'\r\n'));
SELECT spind_import(:'file');
SELECT spind_export('decisions') = :'file';
SELECT count(*) > 0 FROM spind_discover();
SELECT dep_table, dep_columns, ref_table, condition, decision FROM spind_fk_suggestions
WHERE decision IS NOT NULL OR dep_columns = '{shop_id}' AND ref_table = 'shops' ORDER BY 1, 2;

-- It is all or nothing, and each line that does not fit is named.
SELECT count(spind_retract(id)) FROM spind_decisions;
ALTER TABLE tags RENAME owner_type TO kind;
ALTER TABLE shops RENAME TO stores;
SELECT spind_import(:'file');
ALTER TABLE stores RENAME TO shops;
SELECT split_part(:'file', E'\n', 2) AS line \gset
SELECT spind_import(concat_ws(E'\n', :'line', replace(:'line', 'declared', 'Rejected'), replace(:'line', 'declared', 'maybe'),
                              replace(:'line', '}', ', "notes": "x"}'), replace(:'line', '}', ',}'), '[', '{}'));
SELECT spind_import(E'# spind decisions, format 2\n');
SELECT spind_import(NULL);
SELECT spind_import('');
SELECT count(*) FROM spind_decisions;

-- A role exports and imports only what it may read.
SELECT spind_import(:'line');
CREATE ROLE regress_spind_stranger;
SET ROLE regress_spind_stranger;
SELECT spind_export('decisions');
SELECT spind_import(:'line');
RESET ROLE;

DROP ROLE regress_spind_stranger;
DROP SCHEMA "Share" CASCADE;
DELETE FROM spind_runs;
