-- 320 plain keys, six tenants, a polymorphic column, a path, a weak guess, and values that a report
-- must keep to itself: each has 31337 in it.

CREATE SCHEMA app;
SET search_path = app;
SELECT format('CREATE TABLE %1$s (id integer PRIMARY KEY); INSERT INTO %1$s SELECT %2$s + generate_series(1, 60)',
              name, n * 1000)
FROM unnest('{authors, books, cities, depots, editors, firms}'::text[]) WITH ORDINALITY AS t (name, n) \gexec
CREATE TEMPORARY VIEW numbers AS SELECT i, 1 + i * 7 % 60 AS n FROM generate_series(1, 120) i;
SELECT format('CREATE TABLE ledger%s AS SELECT 1000 + n AS author_id, 2000 + n AS book_id,
               3000 + n AS city_id, 4000 + n AS depot_id FROM numbers', i)
FROM generate_series(1, 80) i \gexec

CREATE TABLE comments AS
SELECT 'Author' AS subject_type, 1000 + n AS subject_id FROM numbers
UNION ALL SELECT 'Book', 2000 + n FROM numbers UNION ALL SELECT 'City', 3000 + n FROM numbers;
CREATE TABLE events AS SELECT jsonb_build_object('book_id', 2000 + n) AS body FROM numbers;
CREATE TABLE drafts AS SELECT 5000 + n AS editor_id FROM numbers;
CREATE TABLE reviews AS SELECT 5000 + n AS editor_id FROM numbers;
CREATE TABLE offices AS SELECT 6000 + n AS firm_id FROM numbers;
CREATE TABLE leases AS SELECT 6000 + n AS firm_id FROM numbers;
CREATE TABLE samples AS SELECT 3000 + n AS reading FROM numbers;
INSERT INTO ledger1 VALUES (931337, 2001, 3001, 4001);

-- A plan's notes name the values that a type cannot hold, and the key that a column will outgrow.
CREATE TABLE slips AS SELECT (2000 + n)::text AS book_id FROM numbers;
INSERT INTO slips VALUES ('it''s. x31337');
CREATE TABLE tickets (id integer PRIMARY KEY);
INSERT INTO tickets SELECT generate_series(31278, 31337);
CREATE TABLE stubs AS SELECT (31277 + n)::smallint AS ticket_id FROM numbers;

SELECT format('CREATE SCHEMA tenant%1$s;
               CREATE TABLE tenant%1$s.clients (id integer PRIMARY KEY);
               INSERT INTO tenant%1$s.clients SELECT %1$s0000 + generate_series(1, 60);
               CREATE TABLE tenant%1$s.invoices AS SELECT %1$s0000 + n AS client_id FROM numbers', i)
FROM generate_series(1, 6) i \gexec
DELETE FROM tenant4.clients WHERE id = 40001;
