-- A role indexes what it may read, and learns from a sketch only while it may read its column.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE SCHEMA "Far Away";
CREATE EXTENSION spind SCHEMA "Far Away";
RESET client_min_messages;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on
CREATE ROLE regress_spind_clerk;
CREATE SCHEMA bank;
GRANT USAGE ON SCHEMA bank, "Far Away" TO regress_spind_clerk;
SET search_path = bank;

CREATE TABLE accounts (id int PRIMARY KEY, secret text);
CREATE TABLE cards (number int PRIMARY KEY, holder text);
CREATE TABLE owns (account_id int REFERENCES accounts, card int REFERENCES cards);
CREATE TABLE guesses (account_id int, secret text);
INSERT INTO accounts SELECT i, 's' || i FROM generate_series(1, 10) i;
INSERT INTO cards SELECT 100 + i, 'h' || i FROM generate_series(1, 10) i;
INSERT INTO owns SELECT i, 100 + i FROM generate_series(1, 10) i;
INSERT INTO guesses SELECT i, 's' || i FROM generate_series(1, 8) i;
GRANT SELECT ON guesses, cards TO regress_spind_clerk;
GRANT SELECT (id) ON accounts TO regress_spind_clerk;

CREATE VIEW seen WITH (security_invoker) AS
SELECT 'sketches', string_agg(table_name || '.' || column_name, ' ' ORDER BY table_name, column_name)
FROM "Far Away".spind_sketches
UNION ALL
SELECT 'joinable', string_agg(ref_table || '.' || ref_columns[1], ' ')
FROM unnest('{account_id,secret}'::text[]) name, "Far Away".spind_joinable('guesses', ARRAY[name])
UNION ALL
SELECT 'domains', string_agg(columns::text, ' ') FROM "Far Away".spind_domains
UNION ALL
SELECT 'similar', string_agg(similar_table || '.' || similar_column, ' ' ORDER BY rank)
FROM "Far Away".spind_similar(9) WHERE table_name = 'guesses'
UNION ALL
SELECT 'search', string_agg(tables::text || unmatched::text, ' ')
FROM "Far Away".spind_search('{"id": 10, "x": "s10", "y": [{"z": "h10"}]}') WHERE tables[1] = 'accounts';
GRANT SELECT ON seen TO PUBLIC;

SET ROLE regress_spind_clerk;
SELECT * FROM "Far Away".spind_index('bank');
RESET ROLE;
-- The superuser reads just what the clerk could not.
SELECT * FROM "Far Away".spind_index('bank');
TABLE seen;
SET ROLE regress_spind_clerk;
TABLE seen;
SELECT * FROM "Far Away".spind_joinable('accounts', '{secret}');
SELECT * FROM "Far Away".spind_search_table('owns');

-- The clerk's refresh takes nothing away from others.
SET client_min_messages = warning;
SELECT * FROM "Far Away".spind_index('bank', force => true);
RESET ROLE;
SELECT count(*) FROM "Far Away".spind_sketches;

-- Nobody else reads or writes the index's tables.
GRANT pg_read_all_data, pg_write_all_data TO regress_spind_clerk;
SET ROLE regress_spind_clerk;
SELECT (SELECT count(*) FROM spind_internal.sketches) + (SELECT count(*) FROM spind_internal.domains)
       + (SELECT count(*) FROM spind_internal.indexed_columns)
       + (SELECT count(*) FROM spind_internal.indexed_tables);
INSERT INTO spind_internal.sketches VALUES (1, 1, '{}', true, '{}', '{}');
RESET ROLE;
REVOKE pg_read_all_data, pg_write_all_data FROM regress_spind_clerk;

-- A revoke and a policy take effect at once, also on what the role indexed itself.
REVOKE SELECT (id) ON accounts FROM regress_spind_clerk;
ALTER TABLE cards ENABLE ROW LEVEL SECURITY;
SET ROLE regress_spind_clerk;
TABLE seen;
TABLE spind_internal.sketches;
RESET ROLE;
REVOKE SELECT ON guesses FROM regress_spind_clerk;
SET ROLE regress_spind_clerk;
SELECT * FROM "Far Away".spind_search('{"x": "s1"}');
RESET ROLE;

RESET search_path;
DROP SCHEMA bank, "Far Away" CASCADE;
DROP ROLE regress_spind_clerk;
CREATE EXTENSION spind;
