-- A suggestion whose orphans are all in soft-deleted rows.  It needs the role keeper.
SET client_min_messages = error;
CREATE SCHEMA bin AUTHORIZATION keeper;
SET ROLE keeper;
CREATE TABLE bin.users (id int PRIMARY KEY);
INSERT INTO bin.users SELECT generate_series(1, 300);
CREATE TABLE bin.notes AS SELECT i AS user_id, i > 300 AS is_deleted FROM generate_series(1, 356) i;
SELECT count(*) FROM spind_discover('bin');
