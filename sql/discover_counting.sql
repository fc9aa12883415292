-- Coverage, n-ary dependencies and keys, on tables small enough to count by eye.
SET client_min_messages = warning;
CREATE SCHEMA counting;
SET search_path = counting, public;

-- 9 of 10 holds at 0.9, and not at the next float8.
CREATE TABLE ten AS SELECT generate_series(1, 10) AS n;
CREATE TABLE nine AS SELECT generate_series(1, 9) AS n;
SELECT threshold, array_agg(coverage)
FROM unnest('{1e-300, 0.9, 0.9000000000000001, 1}'::float8[]) threshold
LEFT JOIN spind_discover('counting', threshold, store => false) ON dep_table = 'ten'
GROUP BY 1 ORDER BY 1;
DROP TABLE ten, nine;

-- Three rows of 1 and one of 2 match, two of 9 do not, and two rows are null.
CREATE TABLE child AS SELECT unnest('{1,1,1,2,9,9,NULL,NULL}'::int[]) AS n;
CREATE TABLE parent AS SELECT unnest('{1,2,3,NULL,NULL}'::int[]) AS n;
SELECT nulls, duplicates, total, violations, round(coverage::numeric, 3) AS coverage, dep_distinct,
       ref_distinct, ref_is_unique
FROM unnest('{ignore,subset,constant,unique}'::text[]) nulls,
     unnest('{aware,unaware}'::text[]) duplicates,
     spind_discover('counting', 0.1, nulls => nulls, duplicates => duplicates, store => false)
WHERE dep_table = 'child' ORDER BY 1, 2;
DROP TABLE child;

-- Columns with nothing to test are reported only on request.
CREATE TABLE no_rows (n int);
CREATE TABLE only_nulls AS SELECT NULL::int AS n;
SELECT nulls, include_empty, dep_table, total, violations, coverage
FROM unnest('{ignore,subset,constant,unique}'::text[]) nulls,
     unnest('{f,t}'::boolean[]) include_empty,
     spind_discover('counting', nulls => nulls, include_empty => include_empty, store => false)
WHERE ref_table = 'parent' ORDER BY 1, 2, 3;
DROP TABLE no_rows, only_nulls, parent;

PREPARE found (float8, text) AS
SELECT dep_columns, ref_columns, total, violations, is_maximal
FROM spind_discover('counting', $1, search => $2, store => false)
WHERE dep_table = 'child' AND ref_table = 'parent' ORDER BY arity, 1, 2;

-- The dependent side is in table order, and the referenced side follows it.
CREATE TABLE child AS VALUES ('x', 1), ('y', 2);
CREATE TABLE parent AS VALUES (1, 'x'), (2, 'y'), (2, 'z');
EXECUTE found(1, 'all');
DROP TABLE child, parent;

-- Values do not run together in a combination: every column matches, and no row does.
CREATE TABLE child (a, b) AS VALUES ('p', 'qr'), ('pq', 'r');
CREATE TABLE parent (a, b) AS VALUES ('p', 'r'), ('pq', 'qr');
EXECUTE found(0.1, 'all');
DROP TABLE child, parent;

-- The combination holds, as its null rows are ignored, but column a alone does not.
CREATE TABLE child (a, b) AS VALUES (1, 'x'), (8, NULL), (9, NULL);
CREATE TABLE parent (a, b) AS VALUES (1, 'x');
EXECUTE found(0.9, 'all');
DROP TABLE child, parent;

-- Within one table the two sides share no column.
CREATE TABLE tree (tenant, id, parent_id) AS VALUES ('t', 1, 1), ('t', 2, 1);
SELECT dep_columns, ref_columns FROM spind_discover('counting', search => 'all', store => false);
DROP TABLE tree;

-- What 'keys' takes for a key.  Here a is unique in the data, and so is (b, c).
CREATE TABLE parent (a, b, c, d) AS
VALUES (1, 10, 100, 'x'), (2, 10, 200, 'x'), (3, 20, 100, 'x');
CREATE TABLE child AS TABLE parent;
PREPARE keys AS
SELECT ref_columns FROM spind_discover('counting', search => 'keys', store => false)
WHERE ref_table = 'parent' AND is_maximal ORDER BY 1;
EXECUTE keys;
-- Plain, partial and expression indexes declare none.
CREATE INDEX ON parent (d);
CREATE UNIQUE INDEX ON parent (d) WHERE a = 1;
CREATE UNIQUE INDEX ON parent (d, (a + 1));
EXECUTE keys;
-- A declared key replaces those in the data.  It need not be minimal; INCLUDE is no part of it.
CREATE UNIQUE INDEX ON parent (d, a) INCLUDE (b);
EXECUTE keys;
ALTER TABLE parent ADD PRIMARY KEY (a, b, c, d);
EXECUTE keys;
-- The rest of a key still counts when one of its columns is excluded.
SELECT ref_columns FROM spind_discover('counting', search => 'keys', exclude => '{%.a}', store => false)
WHERE ref_table = 'parent' AND is_maximal;
DROP TABLE child, parent;

-- A key in the data has at most three columns.
CREATE TABLE parent AS
SELECT * FROM generate_series(1, 2) a, generate_series(3, 4) b, generate_series(5, 6) c,
              generate_series(7, 8) d;
CREATE TABLE child AS TABLE parent;
EXECUTE keys;
DELETE FROM parent WHERE d = 8;
DELETE FROM child WHERE d = 8;
EXECUTE keys;

DROP SCHEMA counting CASCADE;
