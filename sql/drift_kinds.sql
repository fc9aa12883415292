-- Runs and checks follow the relationships that no foreign key could enforce.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA kinds;
SET search_path = kinds, public;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

CREATE TABLE tags (id int PRIMARY KEY);
CREATE TABLE firms (id int PRIMARY KEY);
INSERT INTO tags SELECT generate_series(1001, 1050);
INSERT INTO firms SELECT generate_series(5001, 5050);
CREATE TABLE posts AS
SELECT ARRAY[1001 + i % 50, 1001 + i * 3 % 50] AS tag_ids,
       jsonb_build_object('firm_id', 5001 + i % 50, 'first', jsonb_build_object('tag_id', 1001 + i % 50)) AS meta
FROM generate_series(1, 100) i;
CREATE TABLE notes AS
SELECT CASE i % 2 WHEN 0 THEN 'Tag' ELSE 'Firm' END AS owner_type, 1001 + i % 2 * 4000 + i / 2 % 50 AS owner_id
FROM generate_series(1, 200) i;
CREATE TABLE staff AS
SELECT 5001 + i % 50 + CASE WHEN i > 150 THEN 100 ELSE 0 END AS firm_id,
       CASE WHEN i > 150 THEN date '2020-01-01' END AS deleted_at
FROM generate_series(1, 200) i;

CREATE FUNCTION public.night() RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT count(*) FROM spind_discover('kinds', nested => true);
    SELECT concat_ws(' ', change, dep_table, dep_columns, condition, ref_table, orphans_before, orphans_now,
                     CASE WHEN below_threshold THEN 'BELOW' END, note)
    FROM spind_changes
$$;
CREATE VIEW checked WITH (security_invoker) AS
SELECT dep_table, dep_columns, condition, ref_table, total, orphan_rows, change, note FROM spind_check();
SELECT night();
SELECT count(spind_accept(id)) FROM spind_fk_suggestions;

-- A check counts as the run did.
TABLE checked;

INSERT INTO posts VALUES ('{7, 7, 0, 1001}', '{"firm_id": 8}');
INSERT INTO notes VALUES ('Tag', 5001), ('Firm', 5001);
INSERT INTO staff VALUES (9, NULL), (9, '2021-01-01');
TABLE checked;
SELECT night();

-- The condition holds a value, so its column must be readable too.
CREATE ROLE regress_spind_clerk;
GRANT USAGE ON SCHEMA kinds TO regress_spind_clerk;
GRANT SELECT (owner_id) ON notes TO regress_spind_clerk;
GRANT SELECT ON tags, firms TO regress_spind_clerk;
CREATE VIEW seen (history, checks, export) WITH (security_invoker) AS
SELECT (SELECT count(*) FROM spind_history) > 0, (SELECT count(*) FROM spind_check() WHERE condition IS NOT NULL) > 0, spind_export('json') ~ 'Tag';
GRANT SELECT ON seen TO regress_spind_clerk;
SET ROLE regress_spind_clerk;
TABLE seen;
RESET ROLE;
GRANT SELECT (owner_type) ON notes TO regress_spind_clerk;
SET ROLE regress_spind_clerk;
TABLE seen;
RESET ROLE;

-- Recounts below the threshold, also of tables that were built again.
DELETE FROM tags WHERE id > 1040;
CREATE TABLE loaded AS SELECT meta, tag_ids FROM posts;
DROP TABLE posts;
ALTER TABLE loaded RENAME TO posts;
CREATE TABLE loaded AS SELECT owner_id, owner_type FROM notes;
DROP TABLE notes;
ALTER TABLE loaded RENAME TO notes;
SELECT night();

-- They go with a constraint on all rows, or with any of their columns.
DELETE FROM staff WHERE firm_id NOT IN (TABLE firms);
ALTER TABLE staff ADD FOREIGN KEY (firm_id) REFERENCES firms;
ALTER TABLE posts DROP meta;
ALTER TABLE notes DROP owner_type;
SELECT night();
TABLE checked;

DROP FUNCTION night;
DROP SCHEMA kinds CASCADE;
DROP ROLE regress_spind_clerk;
DROP EXTENSION spind;
CREATE EXTENSION spind SCHEMA public;
