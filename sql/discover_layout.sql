-- A value has the same key whether it is read straight from the heap tuple or from a deformed row.
SET client_min_messages = warning;
CREATE SCHEMA layout;
SET search_path = layout, public;

-- Every alignment follows every other, as nulls come and go; texts have short and long headers,
-- or are compressed or stored out of line.
CREATE TABLE direct (c1 boolean, c2 int, c3 smallint, c4 bigint, c5 text, c6 date, c7 "char",
                     c8 timestamp, c9 numeric, c10 uuid, c11 time, c12 name, c13 char(3),
                     c14 interval, c15 bytea, c16 float8, c17 int[], c18 real);
ALTER TABLE direct ALTER c15 SET STORAGE external;
INSERT INTO direct
SELECT CASE WHEN kept[1] THEN n % 2 = 0 END, CASE WHEN kept[2] THEN -n END,
       CASE WHEN kept[3] THEN n END, CASE WHEN kept[4] THEN n * 10000000000 END,
       CASE WHEN kept[5] THEN repeat('ab', (ARRAY[0, 1, 63, 64, 5000])[n % 5 + 1]) END,
       CASE WHEN kept[6] THEN date '2020-01-01' + n END,
       CASE WHEN kept[7] THEN chr(65 + n % 26)::"char" END,
       CASE WHEN kept[8] THEN timestamp '2020-01-01' + n * interval '7 hours' END,
       CASE WHEN kept[9] THEN repeat('7', (ARRAY[1, 20, 400])[n % 3 + 1])::numeric + n / 8.0 END,
       CASE WHEN kept[10] THEN md5(n::text)::uuid END,
       CASE WHEN kept[11] THEN time '00:00' + n * interval '1 minute' END,
       CASE WHEN kept[12] THEN 'name ' || n END, CASE WHEN kept[13] THEN left(md5(n::text), n % 4) END,
       CASE WHEN kept[14] THEN n * interval '1 day' END,
       CASE WHEN kept[15] THEN repeat(md5(n::text), n % 3 * 100)::bytea END,
       CASE WHEN kept[16] THEN n / 7.0 END, CASE WHEN kept[17] THEN ARRAY[n, n] END,
       CASE WHEN kept[18] THEN n / 4.0 END
FROM generate_series(1, 300) n,
     LATERAL (SELECT array_agg(n % 10 = 0 OR md5(n || ' ' || i) < 'a' ORDER BY i)
              FROM generate_series(1, 18) i) AS flags (kept);

-- Older rows lack this column.
ALTER TABLE direct ADD c19 int;
UPDATE direct SET c19 = c2 WHERE c2 % 2 = 0;

-- A dropped column makes the scan project its rows.
CREATE TABLE projected AS SELECT 0 AS dropped, * FROM direct;
ALTER TABLE projected DROP dropped;

SELECT compare, count(*) FILTER (WHERE dep_distinct = ref_distinct AND total = 300) AS equal_columns
FROM unnest(ARRAY['value', 'text']) compare,
     spind_discover('layout', 1, max_arity => 1, nulls => 'constant', compare => compare,
                    store => false)
WHERE dep_table = 'direct' AND ref_table = 'projected' AND dep_columns = ref_columns
GROUP BY compare ORDER BY compare;

-- A fix script's copy of some rows is read only when named.
CREATE TABLE spind_saved_1_1_direct AS SELECT c2 FROM direct;
SELECT count(*) FROM spind_discover('layout', 1, max_arity => 1) WHERE dep_table LIKE 'spind%';
SELECT table_name, reason FROM spind_skipped WHERE label = 'layout';
SELECT ref_table, ref_columns
FROM spind_discover(threshold => 1, tables => '{direct, spind_saved_1_1_direct}', store => false)
WHERE dep_table LIKE 'spind%';

DELETE FROM spind_runs WHERE label = 'layout';
DROP SCHEMA layout CASCADE;
