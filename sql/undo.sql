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

-- Two keys of one table share the parent's new index.
ALTER TABLE uses ADD other text UNIQUE;
SELECT :id AS first, spind_declare('uses', '{other}', 'codes', '{code}') AS id \gset
:plan
SELECT :id AS second, :first AS id \gset
:plan
:undo
TABLE objects;
\set id :second
:undo
DROP TABLE uses, codes;
TABLE objects;

-- A key that came after the undo script was printed does not lose its rows to a cascade.
CREATE TABLE players (id int PRIMARY KEY, team_id int NOT NULL, coach_id int, joined date);
INSERT INTO players VALUES (1, 1, 1, '2020-01-01'), (2, 50, 1, '2020-01-01'), (3, 51, 60, '2020-01-01');
SELECT spind_declare('players', '{team_id}', 'teams') AS id \gset
\set strategy insert_parent
:fix
CREATE TEMP TABLE script AS SELECT step, sql FROM spind_undo_sql(:id);
ALTER TABLE players ADD CONSTRAINT later FOREIGN KEY (team_id) REFERENCES teams ON DELETE CASCADE;
\set ECHO none \\ SELECT sql FROM script ORDER BY step \gexec \set ECHO all
SELECT count(*) FROM players;
ALTER TABLE players DROP CONSTRAINT later;
:undo

-- A new parent stays for the rows that an accepted key has gained, but not for its old orphans.
CREATE TABLE fans AS SELECT 50 AS team_id;
SELECT spind_declare('fans', '{team_id}', 'teams') > 0;
:fix
INSERT INTO fans VALUES (51);
:undo
SELECT id FROM teams WHERE id >= 50;
DROP TABLE fans;
:undo

-- Deleted rows come back as they were, or stay saved.
\set strategy delete
:fix
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN new.joined := '2030-01-01'; RETURN new; END $$;
CREATE TRIGGER stamp BEFORE INSERT ON players FOR EACH ROW EXECUTE FUNCTION stamp();
:undo
DROP TRIGGER stamp ON players;
ALTER TABLE players RENAME joined TO since;
SELECT count(*) FROM spind_undo_sql(:id);
ALTER TABLE players RENAME since TO joined;
ALTER TABLE players ALTER coach_id TYPE text;
:undo
SELECT id, team_id, coach_id, joined = '2020-01-01' FROM players ORDER BY id;
ALTER TABLE players ALTER coach_id TYPE int USING coach_id::int;

-- Two repairs of one row can be undone in either order, and a null of others leaves no check behind.
\set strategy set_null
:fix
SELECT :id AS first, spind_declare('players', '{coach_id}', 'teams') AS id \gset
\set strategy delete
:fix
SELECT :id AS second, :first AS id \gset
:undo
\set id :second
:undo
\set id :first
INSERT INTO players VALUES (4);
:undo
TABLE objects;
DELETE FROM players WHERE id = 4;
:undo
SELECT id, team_id, coach_id FROM players ORDER BY id;
SELECT attnotnull FROM pg_attribute WHERE attrelid = 'players'::regclass AND attname = 'team_id';
TABLE objects;

-- The old type is not forced on a value that it cannot hold.
CREATE TABLE zips (code text PRIMARY KEY);
CREATE TABLE homes (zip int PRIMARY KEY);
INSERT INTO zips VALUES ('02134'), ('10001');
INSERT INTO homes VALUES (10001);
SELECT spind_declare('homes', '{zip}', 'zips') AS id \gset
:plan
INSERT INTO homes VALUES ('02134');
:undo
SELECT * FROM homes ORDER BY 1;

-- A partition keeps a default of its own.
CREATE TABLE games (id int, team_id int DEFAULT 0) PARTITION BY LIST (id);
CREATE TABLE games_1 PARTITION OF games FOR VALUES IN (1);
CREATE TABLE games_2 PARTITION OF games (team_id DEFAULT 1) FOR VALUES IN (2);
INSERT INTO games VALUES (1, 0), (2, 1);
CREATE VIEW defaults AS
SELECT table_name, column_default FROM information_schema.columns
WHERE table_name ~ '^games' AND column_name = 'team_id' ORDER BY 1;
SELECT spind_declare('games', '{team_id}', 'teams') AS id \gset
:plan
TABLE defaults;
:undo
TABLE defaults;

DROP SCHEMA undo CASCADE;
