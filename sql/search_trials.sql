-- Which joins and columns a search chooses once it has tried them, and what it says of the outcome.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
\pset format unaligned
\pset tuples_only on
CREATE SCHEMA net;
SET search_path = net, public;

CREATE TABLE regions (id int PRIMARY KEY, name text);
CREATE TABLE sites (id int PRIMARY KEY, name text, region_id int REFERENCES regions);
CREATE TABLE devices (id int PRIMARY KEY, name text, site_id int, spare_for int REFERENCES sites,
                      units int, ports int, is_up boolean, is_new boolean,
                      tags text[], extra jsonb, address inet, secret bytea);
-- A detour from sites to devices, with several rows for each pair.
CREATE TABLE cables (label text, site_id int REFERENCES sites, device_id int REFERENCES devices);
CREATE TABLE staff (id int PRIMARY KEY, name text);
CREATE TABLE duties (site_id int REFERENCES sites, staff_id int REFERENCES staff);
-- Has no key, and one code twice.
CREATE TABLE vendors (code text, title text);
CREATE TABLE parts (serial text, vendor_code text, made_for int);
INSERT INTO regions VALUES (1, 'North'), (2, 'South');
INSERT INTO sites SELECT i, 'Site ' || i, 1 + i % 2 FROM generate_series(1, 4) i;
INSERT INTO devices SELECT i, 'Device ' || i, 1 + i % 4, 1 + (i + 1) % 4, 1 + i % 3, 1 + i / 5, i % 2 = 0, i % 3 = 0,
                           ARRAY['tag ' || i, 'any'], jsonb_build_object('rack', jsonb_build_object('row', 900 + i)),
                           ('10.0.0.' || i)::inet, int4send(i)
FROM generate_series(1, 12) i;
INSERT INTO cables SELECT 'Cable ' || id || side, site_id, id FROM devices, unnest('{a,b}'::text[]) side;
INSERT INTO staff SELECT i, 'Staff ' || i FROM generate_series(1, 3) i;
INSERT INTO duties VALUES (1, 1), (1, 1), (1, 2), (2, 3);
INSERT INTO vendors VALUES ('acme', 'Acme'), ('acme', 'Acme'), ('bolt', 'Bolt');
INSERT INTO parts SELECT 'Part ' || i, CASE i % 2 WHEN 0 THEN 'acme' ELSE 'bolt' END, 1 + i % 3
FROM generate_series(1, 6) i;
SELECT tables_read FROM spind_index('net');
SELECT count(*) > 0 FROM spind_discover('net');
SELECT dep_table, dep_columns, ref_table FROM spind_fk_suggestions ORDER BY 1, 2;
SELECT count(*) FROM spind_declare('parts', '{vendor_code}', 'vendors', '{code}');

-- The first answer's tables, what it reproduced, its number of rows, and those that hold the example.
CREATE FUNCTION first(example jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    found record;
    outcome text;
BEGIN
    SELECT * INTO STRICT found FROM spind_search(example, 1);
    EXECUTE format('SELECT concat(count(*), '' rows: '', jsonb_agg(document) FILTER (WHERE document @> $1)) '
                   'FROM (%s) q', found.sql) INTO outcome USING example;
    RETURN concat_ws(' ', found.tables, round(found.reproduced::numeric, 2), outcome);
END $$;

-- The shortest route that explains the example: a suggested key, a declared one, and two steps.
SELECT first('{"a": "Site 1", "b": [{"c": "Device 4"}]}');
SELECT first('{"a": "Site 1", "b": [{"c": "Device 3"}]}');
SELECT first('{"a": "North", "b": [{"c": "Staff 3"}]}');
-- Nothing joins these two, so half is reproduced.  New values reproduce nothing.
SELECT first('{"a": "Site 4", "staff": [{"name": "Staff 1"}]}');
SELECT first('{"label": "Cable 99"}');

-- The rows tell flags and small numbers apart, but a real name wins.
SELECT first('{"a": "Device 2", "b": true, "c": false, "d": 1}');
SELECT first('{"a": "Site 2", "b": [{"c": "Device 1", "d": 2, "e": false}, {"c": "Device 9", "d": 1, "e": true}]}');
SELECT reproduced, sql ~ 'is_new' FROM spind_search('{"a": "Device 2", "is_new": true}', 1);
-- Types that JSON lacks, and containers that are one column.
SELECT first('{"a": "\\x00000007", "b": "10.0.0.7", "c": ["tag 7", "any"], "d": {"rack": {"row": 907}}}');

SELECT first('{"address": "10.0.0.7"}');
SELECT sql ~ 't1.tags' FROM spind_search('{"a": "Device 7", "tags": ["any", "tag 7"]}', 1);
-- A name finds its column though others have the value too, and a table's title though none has.
SELECT sql FROM spind_search('{"ports": 2}', 1);
SELECT tables, sql ~ 't1.name' FROM spind_search('{"site": "Elsewhere", "devices": [{"name": "Device 4"}]}', 1);
-- A list whose rows all lie beyond those that are tried.
SELECT tables FROM spind_search((
    SELECT jsonb_agg(jsonb_build_object('a', 'Site 1')) || '{"a": "Site 2", "b": [{"name": "Device 1", "c": null}]}'
    FROM generate_series(1, 20)), 1);

-- Neither a link table nor a parent with duplicates multiplies rows.
SELECT first('{"a": "Site 1", "b": [{"c": "Staff 2"}]}');
SELECT first('{"a": "Part 2", "b": {"c": "Acme"}}');
SELECT sql FROM spind_search('{"a": "Part 2", "c": "Acme"}', 1);

-- Only one of the duplicates shows, so what they differ in is not reproduced.
UPDATE vendors SET title = 'Acme Ltd' WHERE ctid = (SELECT min(ctid) FROM vendors);
SELECT reproduced FROM spind_search('{"a": "Part 2", "title": "Acme"}', 1);
SELECT reproduced FROM spind_search('{"code": "acme", "title": "Acme", "part": "Part 2"}', 1);
-- Rows are grouped as the key compares them.
CREATE TABLE racks (code char(4) PRIMARY KEY, name text);
CREATE TABLE shelves (rack varchar REFERENCES racks, name text);
INSERT INTO racks VALUES ('r1', 'Rack 1'), ('r2', 'Rack 2');
INSERT INTO shelves VALUES ('r1', 'Shelf 1'), ('r1  ', 'Shelf 2'), ('r2', 'Shelf 3');
SELECT tables_read FROM spind_index('net');
SELECT first('{"a": "Rack 1", "b": ["Shelf 1", "Shelf 2"]}');
-- A table on the way is not the row.
SELECT first('{"region": "South", "staff": ["Staff 2"]}');

-- Flat examples: up a chain, past a table, across a link table, and within an array.
SELECT first('{"a": "Cable 4a", "b": "Device 4", "c": "Site 1"}');
SELECT first('{"a": "Device 4", "b": "South"}');
SELECT first('{"a": "Site 2", "b": "Staff 3"}');
SELECT first('{"a": "Site 1", "b": [{"c": "Cable 4a", "d": "Device 4"}]}');
CREATE TEMP VIEW flat AS SELECT 'Device 4' AS device, 'Site 1' AS site UNION ALL SELECT 'Device 5', 'Site 2';
SELECT tables, reproduced, sql FROM spind_search_table('flat', 1);
-- An object that is one of many becomes the row.
SELECT first('{"a": "Site 1", "b": {"c": "Cable 8b"}}');
-- A site's cables would multiply its staff, so one of them is left out.
SELECT max(reproduced) < 1 FROM spind_search('{"a": "Site 1", "b": "Cable 4a", "c": "Staff 2"}');

-- A join that nothing speaks for is offered only if it reproduces the whole example.
SELECT first('{"a": "Staff 2", "b": [{"c": "Part 1"}, {"c": "Part 4"}]}');
SELECT substring(sql FROM ' ON .*') FROM spind_search('{"a": "Staff 2", "b": [{"c": "Part 1"}]}', 1);
SELECT count(*) FROM spind_search('{"a": "Staff 2", "b": [{"c": "Part 1"}, {"c": "Part 5"}]}')
WHERE tables @> '{staff,parts}';

-- The same links are the places to join.  Other small numbers are not, and a rejected key is neither.
SELECT ref_table, ref_columns, basis, direction FROM spind_joinable('sites', '{id}');
SELECT count(spind_reject(id)) FROM spind_fk_suggestions WHERE dep_table = 'devices' AND dep_columns = '{site_id}';
SELECT ref_table, ref_columns FROM spind_joinable('sites', '{id}');
SELECT first('{"a": "Site 1", "b": [{"c": "Device 4"}]}');

-- A route with more rows than are read is followed from its other end.
INSERT INTO staff SELECT i, 'Staff ' || i FROM generate_series(4, 3000) i;
INSERT INTO duties SELECT 3, i FROM generate_series(4, 3000) i;
SELECT tables_read FROM spind_index('net');
SELECT tables, reproduced FROM spind_search('{"a": "Site 3", "b": ["Staff 2998", "Staff 2999", "Staff 3000"]}', 1);

-- A large table is tried only through an index.
CREATE TABLE events AS SELECT 'Event ' || i AS title FROM generate_series(1, 510000) i;
SELECT tables_read FROM spind_index('net');
SELECT tables, reproduced IS NULL FROM spind_search('{"title": "Event 77"}', 1);
CREATE INDEX ON events (title);
BEGIN;
SELECT pg_stat_get_xact_tuples_returned('events'::regclass) AS scanned \gset
SELECT tables, reproduced FROM spind_search('{"x": "Event 77"}', 1);
SELECT pg_stat_get_xact_tuples_returned('events'::regclass) - :scanned AS rows_scanned,
       (SELECT count(*) FROM pg_locks WHERE relation = 'events'::regclass) AS locks;
COMMIT;
DROP TABLE events;

-- Workers change nothing in spind_similar.
SELECT format('CREATE TABLE numbers AS SELECT %s FROM generate_series(1, 30) i',
              string_agg(format('hashint4(i * %1$s) %% (9 + %1$s) AS c%1$s', c), ', '))
FROM generate_series(1, 1200) c \gset
:format;
SELECT tables_read FROM spind_index('net');
SET spind.max_workers = 0;
CREATE TEMP TABLE alone AS SELECT * FROM spind_similar(3);
SET spind.max_workers = 2;
SELECT count(*) > 3600, count(*) = count(alone) FROM spind_similar(3) NATURAL LEFT JOIN alone;

DROP SCHEMA net CASCADE;
