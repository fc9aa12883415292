-- A condition follows its column, needs its privileges, and is never run as it was stored.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA conditions;
SET search_path = conditions, public;
\pset format unaligned
\pset tuples_only on

CREATE TABLE posts (id int PRIMARY KEY);
CREATE TABLE photos (id int PRIMARY KEY);
CREATE TYPE owner AS ENUM ($$100% 'a'\post$$, 'photo');
CREATE TABLE likes (owner_type owner, owner_id int);
INSERT INTO posts SELECT generate_series(1, 40);
INSERT INTO photos SELECT generate_series(1, 20);
INSERT INTO likes SELECT $$100% 'a'\post$$, i FROM generate_series(1, 41) i;
INSERT INTO likes SELECT 'photo', i FROM generate_series(1, 20) i;
SELECT count(*) > 0 FROM spind_discover();

SELECT id, ref_table, condition, orphan_rows, status FROM spind_fk_suggestions ORDER BY ref_table;
SELECT id AS photos FROM spind_fk_suggestions WHERE ref_table = 'photos' \gset
SELECT id AS posts FROM spind_fk_suggestions WHERE ref_table = 'posts' \gset
SELECT sql, note FROM spind_ddl(:posts);
SELECT sql FROM spind_ddl(:posts) \gexec

-- The owner's operator is not called.
CREATE FUNCTION trap(owner, owner) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RAISE 'trap'; END $$;
CREATE OPERATOR = (LEFTARG = owner, RIGHTARG = owner, FUNCTION = trap);
SELECT * FROM spind_orphans(:posts);
\set ECHO errors
SELECT sql FROM spind_ddl(:posts) \gexec
\set ECHO all
DROP FUNCTION trap CASCADE;

-- A decision is about one condition.
SELECT spind_reject(:photos), spind_accept(:posts);
SELECT ref_table, decision FROM spind_fk_suggestions;

-- The id and the decision outlast a new name and a new type, and another column with the old name.
ALTER TABLE likes RENAME owner_type TO "Owner; Type";
ALTER TABLE likes ALTER "Owner; Type" TYPE varchar(20), ADD owner_type text;
SELECT id = :posts, condition, decision FROM spind_fk_suggestions;
SELECT condition, total, orphan_rows FROM spind_check();
SELECT count(*) > 0 FROM spind_discover();
SELECT id = :posts, decision FROM spind_fk_suggestions;
SELECT decision, has_condition, condition FROM spind_decisions ORDER BY 1;

-- The ids outlast the runs.
DELETE FROM spind_runs;
SELECT count(*) > 0 FROM spind_discover();
SELECT id IN (:photos, :posts), verdict, parent, condition FROM spind_explain('likes', '{owner_id}')
WHERE verdict <> 'runner_up';

-- Without the right to the condition's column, a role learns nothing of it.
CREATE ROLE regress_spind_reader;
GRANT USAGE ON SCHEMA conditions TO regress_spind_reader;
GRANT SELECT ON posts, photos TO regress_spind_reader;
GRANT SELECT (owner_id) ON likes TO regress_spind_reader;
CREATE VIEW seen WITH (security_invoker) AS
SELECT (SELECT count(*) FROM spind_fk_suggestions) AS suggestions,
       (SELECT count(condition) FROM spind_history) > 0 AS history,
       (SELECT count(condition) FROM spind_decisions) AS decisions,
       (SELECT count(condition) FROM spind_explain('likes', '{owner_id}')) > 0 AS explained,
       spind_export('json') ~ '100%' AS exported;
GRANT SELECT ON seen TO regress_spind_reader;
SET ROLE regress_spind_reader;
TABLE seen;
\set VERBOSITY terse
SELECT * FROM spind_orphans(:posts);
SELECT spind_reject(:posts);
RESET ROLE;
GRANT SELECT ("Owner; Type") ON likes TO regress_spind_reader;
SET ROLE regress_spind_reader;
TABLE seen;
SELECT * FROM spind_orphans(:posts);
RESET ROLE;

-- A repair touches only the rows that meet the condition.
INSERT INTO likes VALUES ('photo', 41);
\set ECHO errors
SELECT sql FROM spind_fix_sql(:posts, 'set_null') \gexec
\set ECHO all
SELECT "Owner; Type", owner_id FROM likes WHERE owner_id IS NULL OR owner_id = 41 ORDER BY 1;

-- With its column the relationship goes; it does not become one on all rows.
ALTER TABLE likes DROP "Owner; Type";
SELECT count(*) FROM spind_fk_suggestions;
SELECT count(*) FROM spind_decisions;
SELECT change, note FROM spind_check();
SELECT count(condition) FROM spind_explain('likes', '{owner_id}');
SELECT * FROM spind_fix_sql(:posts, 'delete');
SELECT count(*) > 0 FROM spind_discover();
SELECT ref_table, condition, change FROM spind_changes WHERE condition IS NOT NULL;

DROP SCHEMA conditions CASCADE;
DROP ROLE regress_spind_reader;
DROP EXTENSION spind;
CREATE EXTENSION spind SCHEMA public;
