-- A relationship that holds under a condition is watched, never enforced.  The evidence is written
-- here as a run would write it.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA conditions;
SET search_path = conditions, public;
\pset format unaligned
\pset tuples_only on

CREATE TABLE posts (id int PRIMARY KEY);
CREATE TABLE photos (id int PRIMARY KEY);
CREATE TABLE likes (kind text, owner_id int);
INSERT INTO posts VALUES (1);
INSERT INTO photos VALUES (2);
INSERT INTO likes VALUES ('100% post', 1), ('100% post', 2), ('photo', 2);
INSERT INTO spind_evidence (run_id, label, dep_relid, dep_attnums, ref_relid, ref_attnums, condition,
                            place, is_suggested, score, total, orphan_rows, placeholder_rows, reasons)
VALUES (1, 'x', 'likes'::regclass, '{2}', 'posts'::regclass, '{1}', $$kind = '100% post'$$, 1, true, 0.85, 2, 1, 0, '{}'),
       (1, 'x', 'likes'::regclass, '{2}', 'photos'::regclass, '{1}', $$kind = 'photo'$$, 1, true, 0.5, 1, 0, 0, '{}');
SELECT spind_finish_run(1);

SELECT id, ref_table, condition, confidence, coverage, status FROM spind_fk_suggestions;
SELECT * FROM spind_orphans(1);
SELECT note FROM spind_ddl(1);
SELECT sql FROM spind_ddl(1) \gexec
\set ECHO errors
SELECT sql FROM spind_fix_sql(1, 'set_null') \gexec
\set ECHO all
SELECT * FROM likes ORDER BY 1, 2;

-- A decision is about one condition, and does not give its literal away.
SELECT spind_reject(2);
SELECT id FROM spind_fk_suggestions;
SELECT d::text ~ 'photo' FROM spind_decision d;

-- A restore leaves only the decision, which gives the next run the same id.
TRUNCATE spind_relationship;
SELECT spind_finish_run(1);
SELECT id, verdict, condition FROM spind_explain('likes', '{owner_id}');

DROP SCHEMA conditions CASCADE;
DROP EXTENSION spind;
CREATE EXTENSION spind SCHEMA public;
