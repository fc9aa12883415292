-- A nondeterministic collation on one side is suggested exactly where the server accepts the key.
SELECT count(*) = 0 AS lacks_icu FROM pg_collation WHERE collname = 'und-x-icu' \gset
\if :lacks_icu
\quit
\endif
SET client_min_messages = warning;
CREATE SCHEMA folded;
SET search_path = folded, public;
CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE users (name text COLLATE any_case PRIMARY KEY);
INSERT INTO users SELECT 'u' || i FROM generate_series(1, 40) i;
CREATE TABLE posts AS SELECT 'U' || i AS user_name FROM generate_series(1, 40) i, generate_series(1, 2);
CREATE TABLE tags (name text PRIMARY KEY);
INSERT INTO tags SELECT 't' || i FROM generate_series(1, 40) i;
CREATE TABLE photos AS SELECT name COLLATE any_case AS tag_name FROM tags, generate_series(1, 2);

CREATE FUNCTION is_accepted(dep text, columns text, ref text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER TABLE %I ADD CONSTRAINT tried FOREIGN KEY (%I) REFERENCES %I;
                    ALTER TABLE %1$I DROP CONSTRAINT tried', dep, columns, ref);
    RETURN true;
EXCEPTION WHEN collation_mismatch THEN
    RETURN false;
END $$;
SELECT count(*) FROM spind_discover('folded');
SELECT dep, is_accepted(dep, columns, ref) = EXISTS (
           SELECT FROM spind_fk_suggestions
           WHERE (dep_table, ref_table, orphan_rows, status) = (dep, ref, 0, 'ready')) AS agrees
FROM (VALUES ('posts', 'user_name', 'users'), ('photos', 'tag_name', 'tags')) keys (dep, columns, ref);

DROP SCHEMA folded CASCADE;
DELETE FROM spind_runs;
