-- Every pair of types that PostgreSQL accepts for a foreign key can be suggested, also where the
-- engine cannot compare them.
SET client_min_messages = warning;
\pset format unaligned
\pset tuples_only on
CREATE EXTENSION citext SCHEMA public;
CREATE SCHEMA unlike;
SET search_path = unlike, public;
SET TimeZone = 'Asia/Tokyo';
CREATE TYPE here AS (x int, y text);
CREATE TYPE there AS (a int, b text);

-- The parent has the values for 1 to 40, and the child three times as many, with one orphan.
CREATE PROCEDURE make(name text, dep_value text, ref_value text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE %1$ss AS SELECT %3$s AS id FROM generate_series(1, 40) i;
                    ALTER TABLE %1$ss ADD PRIMARY KEY (id);
                    CREATE TABLE %4$I AS SELECT %2$s AS %1$s_id
                    FROM generate_series(1, 41) i, generate_series(1, CASE i WHEN 41 THEN 1 ELSE 3 END)',
                   name, dep_value, ref_value, 'uses_' || length(name) || left(name, 2));
END $$;
CALL make('account', $$('a' || i)::citext$$, $$'a' || i$$);
CALL make('network', $$format('10.%s.0.0/16', i)::cidr$$, $$format('10.%s.0.0/16', i)::inet$$);
CALL make('host', $$format('11.0.0.%s', i)::inet$$, $$format('11.0.0.%s', i)::cidr$$);
CALL make('mask', 'i::bit(8)', 'i::bit(8)::varbit');
CALL make('slot', $$timestamp '2024-01-01' + i * interval '1 hour'$$, $$timestamptz '2024-01-01' + i * interval '1 hour'$$);
CALL make('holiday', $$date '2020-01-01' + i$$, $$(date '2020-01-01' + i)::timestamptz$$);
CALL make('pause', 'make_time(0, i, 0)', 'make_interval(mins => i)');
CALL make('card', $$('08:00:2b:01:02:' || i + 10)::macaddr$$, $$('08:00:2b:01:02:' || i + 10)::macaddr::macaddr8$$);
CALL make('place', $$(i, 'p')::here$$, $$(i, 'p')::there$$);
-- The engine compares these, but finds no equal values.
CALL make('product', $$rpad('p' || i, 8)::varchar(8)$$, $$('p' || i)::char(8)$$);
CALL make('band', 'numrange(i + 0.0, NULL)', 'numrange(i, NULL)');
-- PostgreSQL refuses this one.
CALL make('login', $$'l' || i$$, $$('l' || i)::citext$$);

-- As parts of composite keys, one of which leads to its own table.
CREATE TABLE events (id int, created_at timestamptz, PRIMARY KEY (id, created_at));
INSERT INTO events SELECT 500 + i, timestamptz '2022-01-01' + i * interval '7 min' FROM generate_series(1, 60) i;
CREATE TABLE alerts AS
SELECT created_at::timestamp AS event_created_at, id AS event_id FROM events, generate_series(1, 2)
UNION ALL SELECT '2022-01-01 00:07', 502;
CREATE TABLE folders (tenant_id int, code text, parent_code citext, PRIMARY KEY (tenant_id, code));
INSERT INTO folders SELECT t, 'f' || i, 'f' || nullif(i / 2, 0) FROM generate_series(901, 903) t, generate_series(1, 30) i;
-- With no name to go by, with placeholders, and with too many orphans.
CREATE TABLE ledger AS SELECT md5(i::text) AS hash FROM generate_series(1, 70) i;
ALTER TABLE ledger ADD PRIMARY KEY (hash);
CREATE TABLE copies AS SELECT hash::citext AS original FROM ledger, generate_series(1, 2);
CREATE TABLE guests AS SELECT rpad(id, 8)::varchar AS product_id FROM products UNION ALL SELECT '' FROM products;
CREATE TABLE shouts AS SELECT upper(id)::citext AS account_id FROM accounts, generate_series(1, 2);

CREATE VIEW shown AS
SELECT dep_table, dep_columns, ref_table, ref_columns, orphan_rows, placeholder_rows, status
FROM spind_fk_suggestions WHERE label = 'unlike' ORDER BY 1, 2;
-- None of them is a dependency.
SELECT dep_table, ref_table FROM spind_discover('unlike') WHERE dep_table ~ '^uses' AND ref_table !~ '^(uses|guests|shouts)';
TABLE shown;
DELETE FROM spind_runs;
SELECT count(*) > 0 FROM spind_discover('unlike', threshold => 0.995, max_arity => 1);
TABLE shown;

-- A NOT VALID constraint is listed whatever its coverage.
ALTER TABLE shouts ADD FOREIGN KEY (account_id) REFERENCES accounts NOT VALID;
CREATE TABLE blank (a int, b timestamp);
ALTER TABLE blank ADD FOREIGN KEY (a, b) REFERENCES events NOT VALID;
SELECT count(*) > 0 FROM spind_discover('unlike');
SELECT * FROM shown WHERE status = 'not_validated';

-- A query that is refused costs only its own suggestion.
CREATE ROLE regress_spind_other;
CREATE VIEW foreign_guests AS TABLE guests;
GRANT SELECT ON guests TO regress_spind_other;
GRANT USAGE ON SCHEMA unlike TO regress_spind_other;
ALTER VIEW foreign_guests OWNER TO regress_spind_other;
RESET client_min_messages;
SELECT count(*) FROM spind_discover(tables => '{foreign_guests, guests, products}', label => 'unlike');
SET client_min_messages = warning;
TABLE shown;

-- Columns that nothing points to cost no query.
CREATE SCHEMA stamped;
CREATE TABLE stamped.a (id int, created_at timestamptz, PRIMARY KEY (id, created_at));
CREATE TABLE stamped.b (id int PRIMARY KEY, created_at timestamp, updated_at timestamp, email citext);
INSERT INTO stamped.a SELECT i, timestamptz '2022-01-01' + i * interval '1 min' FROM generate_series(1, 50) i;
INSERT INTO stamped.b SELECT id + 100, created_at, created_at, 'x' || id FROM stamped.a;
BEGIN;
SELECT pg_stat_get_xact_numscans('stamped.b'::regclass) AS before \gset
SELECT count(*) FROM spind_discover('stamped');
SELECT pg_stat_get_xact_numscans('stamped.b'::regclass) - :before;
COMMIT;

DROP SCHEMA unlike, stamped CASCADE;
DROP ROLE regress_spind_other;
DROP EXTENSION citext;
DELETE FROM spind_runs;
