-- The sample shop with a history, and a schema too large to draw at a glance, with markup for names.

SET search_path = public;
SELECT count(*) FROM spind_discover('shop');
DELETE FROM shop.products WHERE id = 1;
SELECT count(*) FROM spind_discover('shop');

CREATE SCHEMA large;
SET search_path = large, public;
CREATE TABLE link0 (id integer PRIMARY KEY);
SELECT format('CREATE TABLE link%s (id integer PRIMARY KEY REFERENCES link%s)', i, i - 1)
FROM generate_series(1, 50) i \gexec

CREATE TABLE "</script><img src=x onerror=alert(1)>" ("<b>&amp;code" text PRIMARY KEY);
INSERT INTO "</script><img src=x onerror=alert(1)>" SELECT md5(i::text) FROM generate_series(1, 300) i;
CREATE TABLE "a ""b"" \N &lt; <!-- @data@ é\" AS
SELECT parent.* FROM "</script><img src=x onerror=alert(1)>" AS parent, generate_series(1, 2);
SELECT count(*) FROM spind_discover('large');
