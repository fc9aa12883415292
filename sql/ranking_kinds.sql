-- Situations that mislead a ranking.  Each has a schema of its own, and lists what is high or medium.
SET client_min_messages = warning;
\pset format unaligned
\pset tuples_only on
CREATE SCHEMA kinds;

CREATE PROCEDURE kinds.start(name text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE SCHEMA %I', 'kinds_' || name);
    PERFORM set_config('search_path', format('%I, kinds, public', 'kinds_' || name), false);
END $$;
CREATE VIEW kinds.listed AS
SELECT format('%s%s -> %s%s', dep_table, dep_columns,
              concat_ws('.', nullif(ref_schema, dep_schema), ref_table), ref_columns) COLLATE "C" AS link, *
FROM spind_fk_suggestions WHERE dep_schema = current_schema() AND confidence <> 'low';
CREATE FUNCTION kinds.suggested() RETURNS SETOF text LANGUAGE sql AS $$
    SELECT count(*) FROM public.spind_discover();
    SELECT link || ' ' || status FROM kinds.listed ORDER BY link;
$$;
-- Numbers from 1 to n in no order, the same on every server.
CREATE FUNCTION kinds.pick(i int, n int) RETURNS int
RETURN 1 + ('x' || left(md5(i || '/' || n), 7))::bit(28)::int % n;
-- Tables with the ids from 1 to n, and a name.
CREATE PROCEDURE kinds.parents(n int, VARIADIC names text[]) LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY names LOOP
        EXECUTE format('CREATE TABLE %1$I (id int PRIMARY KEY, name text);
                        INSERT INTO %1$I SELECT i, %1$L || i FROM generate_series(1, %2$s) i', name, n);
    END LOOP;
END $$;

-- Copies still have the deleted parents.  They are no parents, and no children of their original.
CALL kinds.start('copies');
CALL parents(200, 'guests', 'guests_bak_march', 'old_guests', 'guests_20240131');
CREATE TABLE bookings AS SELECT pick(i, 200) AS guest_id FROM generate_series(1, 900) i;
DELETE FROM guests WHERE id % 25 = 0;
SELECT suggested();

-- No references: a second identifier of the same rows, an outside service's counter, a whole word
-- that begins a table's name, and an amount.
CALL start('lookalikes');
CALL parents(600, 'clients');
CALL parents(9, 'departments');
CALL parents(50, 'order_discounts');
CREATE TABLE books (isbn text PRIMARY KEY, shelf_mark text);
INSERT INTO books SELECT md5(i::text), md5(CASE WHEN i % 40 = 0 THEN -i ELSE i END::text) FROM generate_series(1, 400) i;
CREATE TABLE order_lines (id int PRIMARY KEY, client_id int, crm_client_id int UNIQUE, depart int, discount real);
INSERT INTO order_lines
SELECT 5000 + i, pick(i, 600), CASE WHEN i % 2 = 0 THEN 40 + i / 2 END, (ARRAY[1, 3, 8])[pick(i, 3)], 5 * pick(i, 6)
FROM generate_series(1, 300) i;
CREATE TABLE topic_followers (id int PRIMARY KEY, topic_id int);
INSERT INTO topic_followers SELECT i, 2 * pick(i, 11) FROM generate_series(1, 40) i;
SELECT suggested();

-- Each table counts its own rows under one name, which happens to speak of another table.
CALL start('counters');
CALL parents(900, 'records', 'sequels');
CREATE TABLE feed_a (record_id int PRIMARY KEY);
CREATE TABLE feed_b (record_id int PRIMARY KEY);
CREATE TABLE feed_c (record_id int PRIMARY KEY);
INSERT INTO feed_c SELECT generate_series(1, 75);
INSERT INTO feed_a SELECT generate_series(1, 700);
INSERT INTO feed_b SELECT generate_series(1, 520);
SELECT suggested();
CALL start('own_marker');
CALL parents(90, 'sequels');
CREATE TABLE crane (seqno int PRIMARY KEY);
CREATE TABLE berth (seqno int PRIMARY KEY);
CREATE TABLE lift (seqno int PRIMARY KEY, crane_seqno int);
INSERT INTO crane SELECT generate_series(1, 88);
INSERT INTO berth SELECT generate_series(1, 30);
INSERT INTO lift SELECT i, pick(i, 88) FROM generate_series(1, 700) i;
SELECT suggested();

-- Irregular plurals, roles on either side of the name, and a marker before a unique column's name.
CALL start('names');
CALL parents(80, 'shelves', 'vertices', 'diagnoses', 'ports');
CREATE TABLE plans (id int PRIMARY KEY, billing_model text UNIQUE);
INSERT INTO plans SELECT 700 + i, 'model ' || i FROM generate_series(1, 20) i;
CREATE TABLE things AS
SELECT n AS shelf_id, n AS vertex_id, n AS diagnosis_id, n AS port_id_home, n AS "portIDnext",
       n AS port_to_id, n AS calling_port_id, 'model ' || pick(i, 3) AS fk_billing_model
FROM generate_series(1, 50) i, pick(i, 30) n;
SELECT suggested();

-- The id beats copies of the natural key, and a sibling with the same unique columns is no parent.
CALL start('composites');
CREATE TABLE leagues (league_code text PRIMARY KEY);
INSERT INTO leagues SELECT 'L' || generate_series(1, 5);
CREATE TABLE teams (id int PRIMARY KEY, league_code text, tag text, UNIQUE (league_code, tag));
INSERT INTO teams SELECT row_number() OVER (), league_code, 'T' || t FROM leagues, generate_series(1, 12) t;
CREATE TABLE fixtures AS SELECT id AS team_id, league_code, tag FROM teams, generate_series(1, 2) WHERE id % 5 > 0;
SELECT suggested();
CALL start('siblings');
CREATE TABLE gauges (gauge_code text PRIMARY KEY);
INSERT INTO gauges SELECT 'G' || generate_series(1, 60);
CREATE TABLE rainfall (gauge_code text, week int, PRIMARY KEY (gauge_code, week));
CREATE TABLE snowfall (LIKE rainfall INCLUDING ALL);
INSERT INTO rainfall SELECT gauge_code, generate_series(1, 20) FROM gauges;
INSERT INTO snowfall SELECT * FROM rainfall WHERE md5(gauge_code || week) < '5';
SELECT suggested();

-- Subtypes share out their parent's ids, and side tables belong to the table that they extend.
CALL start('subtypes');
CALL parents(600, 'animals');
CREATE TABLE cats (id int PRIMARY KEY);
CREATE TABLE dogs (id int PRIMARY KEY);
INSERT INTO cats SELECT id FROM animals WHERE pick(id, 3) = 1;
INSERT INTO dogs SELECT id FROM animals WHERE pick(id, 3) = 2;
SELECT suggested();
CALL start('side_tables');
CALL parents(40, 'rooms', 'desks');
CREATE TABLE room_extras (id int PRIMARY KEY, subject_id int UNIQUE);
CREATE TABLE desk_extras (LIKE room_extras INCLUDING ALL);
INSERT INTO room_extras SELECT 100 + i, i FROM generate_series(2, 40, 3) i;
INSERT INTO desk_extras SELECT 200 + i, i FROM generate_series(5, 35, 6) i;
SELECT suggested();

-- A table of one row does not win for being used whole, nor a link table for its last word.
CALL start('small_parents');
CALL parents(30, 'vendors');
CALL parents(90, 'app_entity_kinds');
CREATE TABLE vendor_notes (id int PRIMARY KEY, vend_id int);
INSERT INTO vendor_notes VALUES (1, 17);
CREATE TABLE credits AS SELECT 1 AS vend_id FROM generate_series(1, 2);
CREATE TABLE vendor_entity_kinds (id int PRIMARY KEY, vendor_id int, entity_kind_id int);
INSERT INTO vendor_entity_kinds SELECT i, pick(i, 30), pick(i, 90) FROM generate_series(1, 50) i;
CREATE TABLE rights AS SELECT pick(i, 90) AS entity_kind_id FROM generate_series(1, 200) i;
CREATE TABLE stars AS SELECT (ARRAY[6, 11, 38])[pick(i, 3)] AS object_kind_id, md5(i::text)::uuid AS object_id
FROM generate_series(1, 40) i;
SELECT suggested();

-- A tenant whose own parent misses the threshold does not get another tenant's.
CALL start('tenant_b');
CALL parents(300, 'shops');
CALL start('tenant_a');
CALL parents(100, 'shops');
CREATE TABLE tills AS SELECT pick(i, 100) AS shop_id FROM generate_series(1, 400) i;
DELETE FROM shops WHERE id % 5 = 0;
SELECT count(*) > 0 FROM spind_discover('{kinds_tenant_a,kinds_tenant_b}'::text[]);
SELECT link, status FROM listed;

-- With no values, a plain name is enough, for a whole composite key too.  A hint is not, nor is a
-- column that is declared, of another type, or named after a column with no key.
CALL start('empty');
CALL parents(20, 'sites', 'zones', 'tags');
CREATE TABLE lots (site_id int, lot_no int, PRIMARY KEY (site_id, lot_no));
CREATE TABLE batches AS SELECT 1 AS batch_id FROM generate_series(1, 2);
CREATE TABLE alerts (id int PRIMARY KEY, site_id int, site_count int, zone_id int REFERENCES zones, tag_id date, batch_id int);
CREATE TABLE samples (site_id int, lot_no int);
CREATE TABLE visits AS SELECT i AS step, NULL::int AS zone_id FROM generate_series(101, 110) i;
SELECT suggested();
SELECT link, coverage IS NULL, orphan_rows, r FROM listed, unnest(reasons) r WHERE r ~ 'empty|null' ORDER BY 1;

-- Declared keys and decisions teach what other columns of their name mean.
CALL start('lessons');
CALL parents(12, 'carriers', 'depots', 'grades');
CREATE TABLE parcels AS SELECT pick(i, 7) AS via, pick(i, 6) AS hub, pick(i, 12) AS grade FROM generate_series(1, 60) i;
CREATE TABLE returns AS TABLE parcels;
SELECT suggested();
ALTER TABLE parcels ADD FOREIGN KEY (via) REFERENCES carriers;
SELECT count(spind_declare('parcels', '{hub}', 'depots', '{id}'));
SELECT count(spind_reject(id, 'a mark, not a row')) FROM listed WHERE link LIKE 'parcels{grade}%';
SELECT suggested();
SELECT link, r FROM listed, unnest(reasons) r WHERE dep_table = 'returns' AND r ~ 'declared|rejected' ORDER BY 1;

-- But not where the name means another parent in each table.
CALL start('statuses');
CALL parents(5, 'order_statuses', 'return_statuses');
CREATE TABLE orders AS SELECT pick(i, 5) AS status_id FROM generate_series(1, 60) i;
CREATE TABLE returns AS TABLE orders;
ALTER TABLE orders ADD FOREIGN KEY (status_id) REFERENCES order_statuses;
SELECT suggested();

-- The user's words: a translation, a marker, a prefix that says nothing, and a whole name.
CALL start('vocabulary');
CALL parents(40, 'customers', 'shippers', 'zz_articles', 'regions');
CREATE TABLE sales AS
SELECT n AS kunde_id, n AS article_zeiger, n AS ship_via FROM generate_series(1, 50) i, pick(i, 6) n;
SELECT suggested();
SET spind.vocabulary = 'Kunde = customer, zeiger = id; zz =, ship_via = shipper_id';
SELECT suggested();
SET spind.vocabulary = 'kunde: customer';
SET spind.vocabulary = '*_zeiger = id';
RESET spind.vocabulary;

RESET search_path;
SELECT format('DROP SCHEMA %I CASCADE', nspname) FROM pg_namespace WHERE nspname ~ '^kinds(_|$)'
\set ECHO none
\gexec
