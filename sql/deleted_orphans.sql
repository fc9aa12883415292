-- A soft-delete suggestion shows the orphans of its deleted rows beside those of its live ones.
SET client_min_messages = warning;
CREATE SCHEMA bin;
SET search_path = bin, public;
CREATE TABLE users (id int PRIMARY KEY);
INSERT INTO users SELECT generate_series(1, 300);
-- Of the deleted notes, 10 have a parent, 50 have lost it, 6 have a placeholder and 4 a null.
CREATE TABLE notes (user_id int, deleted_at date);
INSERT INTO notes SELECT id, NULL FROM users, generate_series(1, 4);
INSERT INTO notes VALUES (777, NULL), (0, NULL), (0, NULL);
INSERT INTO notes SELECT CASE WHEN i <= 60 THEN 290 + i WHEN i <= 66 THEN 0 END, '2020-01-01'
FROM generate_series(1, 70) i;
CREATE TABLE visits AS SELECT id AS user_id FROM users, generate_series(1, 2);

CREATE VIEW shown AS
SELECT dep_table, condition, orphan_rows, placeholder_rows, deleted_orphan_rows
FROM spind_fk_suggestions WHERE label = 'bin' ORDER BY 1;
SELECT count(*) > 0 FROM spind_discover('bin');
TABLE shown;
SELECT key ->> 'dep_table' AS dep_table, key -> 'deleted_orphan_rows' AS exported
FROM jsonb_array_elements(spind_export('json', 'bin')::jsonb -> 'relationships') key ORDER BY 1;

DROP SCHEMA bin CASCADE;
DELETE FROM spind_runs;
