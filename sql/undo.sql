-- spind_undo_sql, where something else has happened between a script and its undoing.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA undo;
SET search_path = undo, public;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

\set plan '\\set ECHO none \\\\ SELECT sql FROM spind_ddl(:id) \\gexec \\set ECHO all'
\set fix '\\set ECHO none \\\\ SELECT sql FROM spind_fix_sql(:id, :''strategy'') \\gexec \\set ECHO all'
\set undo '\\set ECHO none \\\\ SELECT sql FROM spind_undo_sql(:id) \\gexec \\set ECHO all'
CREATE VIEW objects AS
SELECT relname::text FROM pg_class WHERE relnamespace = 'undo'::regnamespace AND relname !~ 'pkey|objects' AND relkind <> 'r'
UNION ALL SELECT 'saved rows' FROM pg_class WHERE relnamespace = 'undo'::regnamespace AND relname ~ '^spind_saved'
UNION ALL SELECT pg_get_constraintdef(oid) FROM pg_constraint
WHERE connamespace = 'undo'::regnamespace AND contype IN ('f', 'c') ORDER BY 1;

CREATE TABLE teams (id int PRIMARY KEY, name text);
CREATE TABLE players (id int PRIMARY KEY, team_id int NOT NULL DEFAULT 0, name text);
INSERT INTO teams VALUES (1);
INSERT INTO players VALUES (1, 1), (2, 0), (3, 8), (4, 9);
SELECT spind_declare('players', '{team_id}', 'teams') AS id \gset
RESET client_min_messages;
SELECT * FROM spind_undo_sql(:id);
SET client_min_messages = warning;

-- A repair and a plan go back together, also after a rename, and other changes to the rows stay.
\set strategy delete
:fix
:plan
TABLE objects;
UPDATE players SET name = 'new';
ALTER TABLE players RENAME TO members;
SELECT lock, note FROM spind_undo_sql(:id) WHERE lock <> 'none';
:undo
ALTER TABLE members RENAME TO players;
SELECT * FROM players ORDER BY id;
SELECT attnotnull, atthasdef FROM pg_attribute WHERE attrelid = 'players'::regclass AND attname = 'team_id';
TABLE objects;

-- A value that has been changed since is not overwritten, and its saved row is kept.
\set strategy set_null
:fix
UPDATE players SET team_id = 1 WHERE id = 3;
:undo
SELECT id, team_id FROM players ORDER BY id;
TABLE spind_saved_1_1_players;
DROP TABLE spind_saved_1_1_players;

-- A parent that has been filled in, or that a declared key uses, stays.
CREATE TABLE kits (team_id int REFERENCES teams ON DELETE CASCADE);
INSERT INTO players VALUES (5, 10), (6, 11);
SELECT orphan_rows FROM spind_recount(:id);
\set strategy insert_parent
:fix
UPDATE teams SET name = 'ten' WHERE id = 10;
INSERT INTO kits VALUES (11);
:undo
SELECT id FROM teams ORDER BY id;
DROP TABLE spind_saved_1_1_teams, kits;

-- The user's own index and constraint stay, the constraint as NOT VALID.
DELETE FROM players WHERE team_id = 0;
CREATE INDEX players_team_id_idx ON players (team_id);
ALTER TABLE players ADD FOREIGN KEY (team_id) REFERENCES teams ON DELETE CASCADE NOT VALID;
SELECT orphan_rows FROM spind_recount(:id);
\set strategy delete
:fix
:plan
TABLE objects;
:undo
TABLE objects;
SELECT count(*) FROM players;

-- Saved rows that belong to another role are not trusted.
:fix
CREATE ROLE regress_spind_stranger;
ALTER TABLE spind_saved_1_1_players OWNER TO regress_spind_stranger;
SELECT count(*) FROM spind_undo_sql(:id);
DROP OWNED BY regress_spind_stranger;
DROP ROLE regress_spind_stranger;
DROP TABLE players;

-- The parent's index stays while another key needs it.
CREATE TABLE codes (code text);
CREATE TABLE uses (code text PRIMARY KEY);
SELECT spind_declare('uses', '{code}', 'codes', '{code}') AS id \gset
:plan
CREATE TABLE other_uses (code text REFERENCES codes (code));
:undo
TABLE objects;
DROP TABLE other_uses;
:undo
TABLE objects;

DROP SCHEMA undo CASCADE;
