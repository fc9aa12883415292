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
TABLE checked;
SELECT night();

-- Recounts below the threshold, also of a table that was built again.
DELETE FROM tags WHERE id > 1040;
CREATE TABLE loaded AS SELECT meta, tag_ids FROM posts;
DROP TABLE posts;
ALTER TABLE loaded RENAME TO posts;
SELECT night();
ALTER TABLE posts DROP meta;
SELECT night();

DROP FUNCTION night;
DROP SCHEMA kinds CASCADE;
DROP EXTENSION spind;
CREATE EXTENSION spind SCHEMA public;
