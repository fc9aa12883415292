-- What is in the worst state is listed by the default call, with a true status.
SET client_min_messages = warning;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

CREATE PROCEDURE pg_temp.start() LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM spind_runs;
    DROP SCHEMA IF EXISTS loud, loud_too CASCADE;
    CREATE SCHEMA loud;
    SET search_path = loud, public;
END $$;
CREATE PROCEDURE pg_temp.parent(name text, rows int) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE %1$s (id int PRIMARY KEY); INSERT INTO %1$s SELECT generate_series(1, %2$s)', name, rows);
END $$;
CREATE FUNCTION pg_temp.listed(schemas text[] DEFAULT '{loud}') RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM count(*) FROM spind_discover(schemas);
    RETURN QUERY
    SELECT concat_ws(' ', nullif(dep_schema, 'loud'), dep_table, dep_columns, 'WHERE ' || condition, '->', ref_table, status,
                     orphan_rows, CASE WHEN is_broken THEN 'broken' END)
    FROM spind_fk_suggestions WHERE confidence <> 'low' ORDER BY 1;
END $$;
CREATE FUNCTION pg_temp.id(name text) RETURNS bigint LANGUAGE sql AS
$$ SELECT id FROM spind_fk_suggestions WHERE dep_table = name $$;
\set run '\\set ECHO none \\\\ SELECT sql FROM spind_fix_sql(:id, :''strategy'') \\gexec \\set ECHO all'

-- The name points to the parent, though a third of it is gone, or nearly all, or all.
CALL pg_temp.start();
CALL pg_temp.parent('owners', 300);
CALL pg_temp.parent('ponds', 300);
CALL pg_temp.parent('farms', 300);
CALL pg_temp.parent('barns', 300);
CREATE TABLE hens AS SELECT id AS barn_id FROM barns, generate_series(1, 2) UNION ALL SELECT NULL FROM generate_series(1, 7);
CREATE TABLE cats AS SELECT id AS owner_id FROM owners, generate_series(1, 2);
CREATE TABLE ducks AS SELECT id AS pond_id FROM ponds, generate_series(1, 2);
CREATE TABLE goats AS SELECT id AS farm_id FROM farms, generate_series(1, 2);
DELETE FROM owners WHERE id % 3 = 0;
DELETE FROM ponds WHERE id % 10 <> 0;
INSERT INTO ponds SELECT generate_series(301, 400);
TRUNCATE farms;
RESET client_min_messages;
SELECT pg_temp.listed();
SET client_min_messages = warning;
SELECT is_broken, null_rows FROM spind_fk_suggestions;

-- It stays until it is repaired or rejected.
SELECT spind_reject(pg_temp.id('goats'));
SELECT pg_temp.id('cats') AS id, 'set_null' AS strategy \gset
:run
SELECT status, is_broken, null_rows FROM spind_fk_suggestions WHERE id = :id;
SELECT pg_temp.listed();

-- With no name to go by: an earlier run, a join, the same table in another schema, or a decision.
CALL pg_temp.start();
CREATE TABLE vaults AS SELECT md5(i::text)::uuid AS id FROM generate_series(1, 200) i;
ALTER TABLE vaults ADD PRIMARY KEY (id);
CREATE TABLE coins AS SELECT id AS place FROM vaults, generate_series(1, 2);
SELECT pg_temp.listed();
BEGIN;
ALTER TABLE vaults DROP CONSTRAINT vaults_pkey;
INSERT INTO vaults TABLE vaults LIMIT 1;
SELECT pg_temp.listed();
ROLLBACK;
DELETE FROM vaults WHERE id < '8fffffff-0000-0000-0000-000000000000';
SELECT pg_temp.listed();
SELECT pg_temp.listed();
-- Neither a run that leaves it out nor a table that is built again makes spind forget it.
SELECT count(*) FROM spind_discover('loud', exclude => '{vaults}');
CREATE TABLE minted AS TABLE coins;
DROP TABLE coins;
ALTER TABLE minted RENAME TO coins;
SELECT pg_temp.listed();
DELETE FROM spind_runs;
CREATE VIEW hoard AS SELECT 1 FROM coins JOIN vaults ON id = place;
SELECT pg_temp.listed();
DROP VIEW hoard;
DELETE FROM spind_runs;
CREATE SCHEMA loud_too;
CREATE TABLE loud_too.vaults AS SELECT md5(i || 'too')::uuid AS id FROM generate_series(1, 200) i;
ALTER TABLE loud_too.vaults ADD PRIMARY KEY (id);
CREATE TABLE loud_too.coins AS SELECT id AS place FROM loud_too.vaults, generate_series(1, 2);
SELECT pg_temp.listed('{loud, loud_too}');
DELETE FROM spind_runs;
SELECT spind_declare('coins', '{place}', 'vaults') > 0;
SELECT pg_temp.listed();

-- No alarm for a count, a filter, or columns that are merely named like an empty table's key.
CALL pg_temp.start();
CALL pg_temp.parent('replies', 100);
CREATE TABLE holidays (day date PRIMARY KEY);
INSERT INTO holidays SELECT date '2024-01-01' + i * 30 FROM generate_series(1, 10) i;
CREATE TABLE lockouts (realm_id text, login text, PRIMARY KEY (realm_id, login));
CREATE TABLE posts AS SELECT i % 300 AS replies, date '2024-01-01' + i % 365 AS written, 'r' || i % 3 AS realm_id, 'u' || i % 50 AS login
FROM generate_series(1, 900) i;
CREATE VIEW on_workdays AS SELECT 1 FROM posts WHERE NOT EXISTS (SELECT FROM holidays WHERE day = written);
SELECT pg_temp.listed();

-- Each tenant has its own parent, however many there are.
SELECT string_agg(format('CREATE SCHEMA loud%1$s; CREATE TABLE loud%1$s.owners (id int PRIMARY KEY);
               INSERT INTO loud%1$s.owners SELECT i FROM generate_series(1, 60) i WHERE i %% 3 > 0;
               CREATE TABLE loud%1$s.cats AS SELECT i %% 60 + 1 AS owner_id FROM generate_series(1, 120) i', n), ';') AS tenants
FROM generate_series(1, 20) n \gset
:tenants;
SELECT count(*) FROM pg_temp.listed(ARRAY(SELECT 'loud' || generate_series(1, 20)));
SELECT count(*) FROM spind_fk_suggestions WHERE is_broken AND dep_schema = ref_schema;
SELECT 'DROP SCHEMA ' || string_agg('loud' || n, ', ') || ' CASCADE' AS tenants FROM generate_series(1, 20) n \gset
:tenants;

-- Parents that are no key: with a few duplicates, partitioned by time, versioned, or inherited.
CALL pg_temp.start();
CREATE TABLE bolts AS SELECT 'B' || i % 200 AS bolt_no FROM generate_series(1, 203) i;
CREATE TABLE frames AS SELECT 'B' || i % 200 AS bolt_no FROM generate_series(1, 900) i;
CREATE TABLE trips (id int, day date, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
CREATE TABLE all_trips PARTITION OF trips DEFAULT;
INSERT INTO trips SELECT i, date '2024-01-01' + i % 9 FROM generate_series(1001, 1200) i;
CREATE TABLE stops AS SELECT id AS trip_id FROM trips, generate_series(1, 2);
CREATE TABLE tariffs AS SELECT 'T' || i AS tariff_code, date '2024-01-01' + v AS since
FROM generate_series(1, 50) i, generate_series(1, 3) v;
CREATE TABLE meters AS SELECT 'T' || i % 50 + 1 AS tariff_code FROM generate_series(1, 400) i;
CREATE TABLE logins AS SELECT 'L' || i AS login_id, NULL::date AS closed FROM generate_series(1, 50) i;
CREATE UNIQUE INDEX ON logins (login_id) WHERE closed IS NULL;
CREATE TABLE visits AS SELECT login_id FROM logins, generate_series(1, 2);
CALL pg_temp.parent('bills', 0);
CREATE TABLE paid () INHERITS (bills);
CREATE TABLE overdue () INHERITS (bills);
INSERT INTO paid SELECT generate_series(5001, 5100);
INSERT INTO overdue SELECT generate_series(5101, 5200);
CREATE TABLE letters AS SELECT i AS bill_id FROM generate_series(5001, 5201) i, generate_series(1, 2);
SELECT pg_temp.listed();
SELECT dep_table, reasons[cardinality(reasons)] FROM spind_fk_suggestions WHERE confidence <> 'low' ORDER BY 1;
SELECT reason FROM spind_fk_suggestions, unnest(reasons) reason WHERE dep_table = 'frames' AND reason ~ 'duplicates';
SELECT * FROM spind_orphans(pg_temp.id('letters'));
SELECT sql FROM spind_ddl(pg_temp.id('meters'));

-- A valid constraint that rows break, and one that points at the wrong table.
CALL pg_temp.start();
CALL pg_temp.parent('fleets', 400);
CALL pg_temp.parent('ships', 300);
CREATE TABLE masts (ship_id int REFERENCES ships);
CREATE TABLE sails (ship_id int REFERENCES fleets);
INSERT INTO masts SELECT id FROM ships, generate_series(1, 2);
INSERT INTO sails SELECT id FROM ships, generate_series(1, 2) WHERE id > 2;
SET session_replication_role = replica;
DELETE FROM ships WHERE id <= 2;
RESET session_replication_role;
-- The engine finds no parent for these, but the constraint does.
CREATE TABLE flags (code char(4) PRIMARY KEY);
CREATE TABLE poles (flag_code varchar REFERENCES flags);
INSERT INTO flags VALUES ('ab');
INSERT INTO poles VALUES ('ab  ');
SELECT pg_temp.listed();
SELECT dep_table, reasons[cardinality(reasons)] FROM spind_fk_suggestions;
SELECT jsonb_path_query(spind_export('json')::jsonb, '$.relationships[*] ? (@.dep_table == "masts" && @.id > 0).status');
SELECT pg_temp.id('masts') AS id, 'delete' AS strategy \gset
SELECT replace(note, '(' || :id, '(ID') FROM spind_ddl(:id);
SELECT spind_accept(:id);
SELECT dep_table, orphan_rows FROM spind_check();
:run
SELECT dep_table FROM spind_fk_suggestions;

-- Lists, tables of keys and values, a broken branch, and other spellings.
CALL pg_temp.start();
CALL pg_temp.parent('songs', 300);
CALL pg_temp.parent('photos', 300);
CREATE TABLE albums AS SELECT concat(i, ', ', i + 100, ',', i + 201) AS song_ids FROM generate_series(1, 100) i;
CREATE TABLE extras AS
SELECT name, CASE name WHEN 'colour' THEN 'red' ELSE (i * 3)::text END AS value
FROM unnest('{front_photo_id,colour,width}'::text[]) name, generate_series(1, 101) i
UNION ALL SELECT 'cache_' || i, '' FROM generate_series(1, 1000) i;
CREATE TABLE likes AS
SELECT 'Song' AS item_type, id AS item_id FROM songs UNION ALL SELECT 'Photo', id + 100 FROM photos;
CREATE TABLE genres (name text PRIMARY KEY);
INSERT INTO genres VALUES ('Folk'), ('Jazz'), ('Opera'), ('Rock');
CREATE TABLE bands AS SELECT upper(name) || ' ' AS genre FROM genres, generate_series(1, 5);
SELECT pg_temp.listed();
SELECT * FROM spind_orphans(pg_temp.id('albums'));
BEGIN;
DELETE FROM spind_runs;
DELETE FROM songs WHERE id % 2 = 0;
SELECT * FROM pg_temp.listed() line WHERE line ~ '^albums';
ROLLBACK;
SELECT verdict, parent FROM spind_explain('albums', '{song_ids}') LIMIT 1;
SELECT spind_accept(id) FROM spind_fk_suggestions WHERE dep_table IN ('albums', 'extras');
SELECT dep_table, dep_columns, total, orphan_rows FROM spind_check() ORDER BY 1;
SELECT reason FROM spind_fk_suggestions, unnest(reasons) reason WHERE dep_table = 'bands' AND reason ~ 'differ';

-- Every other column that looks like a reference, and why it has no parent.
CALL pg_temp.start();
CALL pg_temp.parent('buyers', 100);
CREATE TABLE carts AS
SELECT i AS id, i % 100 + 1 AS buyer_id, 'cus_' || i % 50 AS billing_buyer_id, 9000 + i % 7 AS voucher_id,
       NULL::int AS broker_id, ARRAY[i % 5] AS label_ids, i % 9 AS quantity, 'Z' || i % 4 AS zip_code
FROM generate_series(1, 300) i;
SELECT pg_temp.listed();
SELECT label, dep_table, dep_columns, reason FROM spind_unresolved;
SELECT verdict, parent, reasons[1] FROM spind_explain('carts', '{billing_buyer_id}');
SELECT spind_declare('carts', '{broker_id}', 'buyers') > 0;
ALTER TABLE carts DROP label_ids;
SELECT dep_columns FROM spind_unresolved;
CREATE ROLE regress_spind_stranger;
GRANT USAGE ON SCHEMA loud TO regress_spind_stranger;
GRANT SELECT ON carts TO regress_spind_stranger;
SET ROLE regress_spind_stranger;
SELECT count(*) FROM spind_unresolved;
RESET ROLE;

DROP SCHEMA loud CASCADE;
DROP ROLE regress_spind_stranger;
DELETE FROM spind_runs;
