-- Has spind store something of every kind.  It runs under every release, and needs the roles keeper
-- and clerk.
SET client_min_messages = error;
CREATE SCHEMA app AUTHORIZATION keeper;
GRANT USAGE ON SCHEMA app TO clerk;
SET ROLE keeper;
SET search_path = app, public;

-- The dropped columns shift the numbers at a restore.
CREATE TABLE customers (gone int, id int PRIMARY KEY, name text);
CREATE TABLE orders (gone int, id int PRIMARY KEY, customer_id int, details jsonb, post_ids int[], outline point);
CREATE TABLE posts (id int PRIMARY KEY);
CREATE TABLE photos (id int PRIMARY KEY);
CREATE TABLE likes (gone int, owner_id int, owner_type text);
CREATE TABLE "a ""parent""" (gone int, tenant int, id int, PRIMARY KEY (tenant, id));
CREATE TABLE child (gone int, first int, second int, tenant int);
CREATE TABLE doomed (customer_id int);
ALTER TABLE customers DROP gone;
ALTER TABLE orders DROP gone;
ALTER TABLE likes DROP gone;
ALTER TABLE "a ""parent""" DROP gone;
ALTER TABLE child DROP gone;
INSERT INTO customers SELECT 1000 + 3 * i, md5(i::text) FROM generate_series(1, 100) i;
INSERT INTO posts SELECT generate_series(1, 40);
INSERT INTO photos SELECT generate_series(1, 20);
INSERT INTO orders SELECT 5000 + i, 1003 + 3 * (i % 102), jsonb_build_object('customer_id', 1003 + 3 * (i % 100)),
                          ARRAY[i % 40 + 1] FROM generate_series(1, 306) i;
INSERT INTO likes SELECT id, 'post' FROM posts UNION ALL SELECT id, 'photo' FROM photos;
INSERT INTO child VALUES (-11, -22, -1);
INSERT INTO doomed SELECT id FROM customers;
GRANT SELECT ON customers, orders TO clerk;

SELECT count(*) FROM spind_discover('app', nested => true);
SELECT spind_accept(id, E'it''s a "note",\t\\ é') FROM spind_fk_suggestions WHERE ref_table IN ('photos', 'customers');
SELECT spind_reject(id) FROM spind_fk_suggestions WHERE dep_columns = '{post_ids[]}';
SELECT spind_declare('child', '{tenant,first}', '"a ""parent"""', note => 'whole key');
SELECT count(*) FROM spind_check();
INSERT INTO orders (id, customer_id) VALUES (1, 7);
DROP TABLE doomed;
SELECT count(*) FROM spind_discover('app', nested => true);

-- These would mislead anything that remembers the names that were current at a decision.  The new
-- table lacks a column, or it would count as swapped in.
ALTER TABLE child RENAME first TO swap;
ALTER TABLE child RENAME second TO first;
ALTER TABLE child RENAME swap TO second;
ALTER TABLE child RENAME TO renamed;
CREATE TABLE child (second int, tenant int);
SELECT count(*) FROM spind_check();
SELECT count(*) FROM spind_discover(tables => '{posts, likes}', search => 'all', label => 'few');

SET ROLE clerk;
SELECT count(*) FROM spind_discover('app', label => 'clerk');
SELECT spind_reject(id, 'chance') FROM spind_fk_suggestions WHERE label = 'clerk';

-- A write that the server's statistics lack would make a table seem changed later.
RESET ROLE;
SELECT pg_stat_force_next_flush();
SELECT tables_read FROM spind_index('app');
