-- The sample shop with a history; a relationship that has fallen below the threshold; orphans in
-- soft-deleted rows; a role that may read only some of the shop; and markup for names and values.

SET search_path = shop, public;
PREPARE run AS SELECT count(*) FROM spind_discover(label => 'shop', tables =>
    '{tenants, countries, customers, categories, products, orders, order_items, payments, shipments}');
EXECUTE run;
DELETE FROM products WHERE id = 1;
EXECUTE run;

CREATE SCHEMA decay;
SET search_path = decay, public;
CREATE TABLE authors (id integer PRIMARY KEY);
INSERT INTO authors SELECT generate_series(1, 300);
CREATE TABLE books AS SELECT id AS author_id FROM authors, generate_series(1, 2);
CREATE TABLE shelves (id integer PRIMARY KEY);
INSERT INTO shelves SELECT generate_series(1001, 1300);
CREATE TABLE copies AS SELECT id AS shelf_id FROM shelves, generate_series(1, 2);
SELECT count(*) FROM spind_discover('decay');
DELETE FROM authors WHERE id > 100;
SELECT count(*) FROM spind_discover('decay');
SELECT spind_accept(id) FROM spind_fk_suggestions WHERE dep_table = 'copies';
DELETE FROM shelves WHERE id = 1001;
SELECT count(*) FROM spind_check('decay');

CREATE SCHEMA bin;
SET search_path = bin, public;
CREATE TABLE users (id integer PRIMARY KEY);
INSERT INTO users SELECT generate_series(1, 300);
CREATE TABLE notes AS SELECT i AS user_id, i > 300 AS is_deleted FROM generate_series(1, 356) i;
SELECT count(*) FROM spind_discover('bin');

CREATE ROLE clerk LOGIN;
GRANT USAGE ON SCHEMA shop TO clerk;
GRANT SELECT ON shop.order_items, shop.products TO clerk;

CREATE SCHEMA odd;
SET search_path = odd, public;
CREATE TABLE hub (id integer PRIMARY KEY);
CREATE TABLE link0 (id integer PRIMARY KEY);
SELECT format('CREATE TABLE link%s (id integer PRIMARY KEY REFERENCES link%s, hub_id integer REFERENCES hub)',
              i, i - 1)
FROM generate_series(1, 25) i \gexec

CREATE TABLE "</script><img src=x onerror=alert(1)>" ("<b>&amp;code" text PRIMARY KEY);
INSERT INTO "</script><img src=x onerror=alert(1)>" SELECT md5(i::text) FROM generate_series(1, 300) i;
CREATE TABLE "a ""b"" \N &lt; <!-- @data@ é\" AS
SELECT parent.* FROM "</script><img src=x onerror=alert(1)>" AS parent, generate_series(1, 2);
INSERT INTO "a ""b"" \N &lt; <!-- @data@ é\" VALUES ('<img src=x>');
CREATE TABLE "line
DROP TABLE odd.hub; --" AS TABLE "a ""b"" \N &lt; <!-- @data@ é\";
SELECT count(*) FROM spind_discover('odd');
