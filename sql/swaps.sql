-- Ids, decisions and growth follow the name of a table that is swapped for a new one.
SET client_min_messages = warning;
\set VERBOSITY terse
\pset format unaligned
\pset tuples_only on
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE ROLE regress_spind_owner;
CREATE ROLE regress_spind_night;
CREATE ROLE regress_spind_stranger;
CREATE SCHEMA swaps;
GRANT ALL ON SCHEMA swaps TO PUBLIC;
SET search_path = swaps, public;
CREATE VIEW checked WITH (security_invoker) AS
SELECT id, dep_table, dep_columns, ref_table, ref_columns, orphans_before, orphan_rows, change FROM spind_check();
CREATE VIEW made WITH (security_invoker) AS
SELECT id, decision, dep_table, dep_columns, ref_table, for_everyone, note FROM spind_decisions ORDER BY id;
GRANT SELECT ON checked, made TO PUBLIC;

SET ROLE regress_spind_owner;
ALTER DEFAULT PRIVILEGES IN SCHEMA swaps GRANT SELECT ON TABLES TO regress_spind_night;
CREATE TABLE slots AS SELECT i AS day, i + 100 AS hour FROM generate_series(1, 50) i;
CREATE TABLE visits AS TABLE slots;
SELECT spind_declare('visits', '{day, hour}', 'slots', '{day, hour}', 'private');
SELECT spind_reject(spind_declare('slots', '{day}', 'visits', '{day}'), 'backwards');

-- Before anything was counted, and with the columns in another order.
CREATE TABLE loaded AS SELECT hour, day FROM visits UNION ALL VALUES (7, 7);
ALTER TABLE visits RENAME TO visits_old;
ALTER TABLE loaded RENAME TO visits;
SET ROLE regress_spind_night;
BEGIN READ ONLY;
TABLE checked;
COMMIT;
TABLE checked;
TABLE made;

-- The parent is dropped and made again.  A role that only reads keeps its history.
SET ROLE regress_spind_owner;
DROP TABLE slots;
CREATE TABLE slots AS SELECT * FROM visits_old WHERE day > 2;
SET ROLE regress_spind_night;
TABLE checked;
SELECT id, orphan_rows FROM spind_history ORDER BY run_id;
SELECT value FROM spind_metrics WHERE name = 'spind_orphan_growth_rows';

-- Two tables change places, each with its decision.
SET ROLE regress_spind_owner;
SELECT spind_reject(spind_declare('visits_old', '{day, hour}', 'slots', '{day, hour}'), 'a copy');
ALTER TABLE visits RENAME TO aside;
ALTER TABLE visits_old RENAME TO visits;
ALTER TABLE aside RENAME TO visits_old;
SET ROLE regress_spind_night;
TABLE checked;
TABLE made;

-- What was decided on the copy does not come along when it takes the name.  A run follows too.
SET ROLE regress_spind_owner;
DROP TABLE visits;
ALTER TABLE visits_old RENAME TO visits;
SET ROLE regress_spind_night;
SELECT count(*) > 0 FROM spind_discover('swaps', label => 'nightly');
TABLE made;

-- A mere rename keeps the watch, even if the old name is used again later.
SET ROLE regress_spind_owner;
ALTER TABLE visits RENAME TO calls;
SET ROLE regress_spind_night;
TABLE checked;
SET ROLE regress_spind_owner;
CREATE TABLE visits (LIKE calls);
SET ROLE regress_spind_night;
TABLE checked;

-- A check files a new child under the label that had the old one.
SET ROLE regress_spind_owner;
CREATE TABLE loaded AS TABLE calls;
DROP TABLE calls, visits;
ALTER TABLE loaded RENAME TO calls;
SET ROLE regress_spind_night;
SELECT id, change FROM spind_check('nightly');
TABLE checked;
SELECT label FROM spind_history ORDER BY run_id DESC LIMIT 1;

-- Another owner gets no note, path or history, and is not bound by the old owner's decisions.
SET ROLE regress_spind_owner;
ALTER TABLE calls ADD extra jsonb;
SELECT spind_declare('calls', ARRAY[$$extra->>'secret'$$], 'slots', '{day}') > 0;
GRANT SELECT ON slots TO regress_spind_stranger;
DROP TABLE calls;
SET ROLE regress_spind_stranger;
CREATE TABLE calls (day int, hour int, extra jsonb);
GRANT SELECT ON calls TO regress_spind_owner;
TABLE checked;
TABLE made;
SELECT count(*) FROM spind_history;
SELECT count(*) FROM spind_internal.baselines();
SET ROLE regress_spind_owner;
SET client_min_messages = error;
TABLE checked;

RESET ROLE;
RESET search_path;
DROP SCHEMA swaps CASCADE;
DROP ROLE regress_spind_owner, regress_spind_night, regress_spind_stranger;
DROP EXTENSION spind;
CREATE EXTENSION spind;
