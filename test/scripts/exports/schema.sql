-- A shop whose names are meant to break out of every format.
CREATE SCHEMA shop;
CREATE TABLE shop.customers (id integer PRIMARY KEY);
CREATE TABLE shop.orders (tenant_id integer, id integer, customer_id integer NOT NULL REFERENCES shop.customers,
                          PRIMARY KEY (tenant_id, id));
CREATE TABLE shop.lines (tenant_id integer, order_id bigint);
CREATE TABLE shop.reviews (customer_id integer, pk text PRIMARY KEY);
INSERT INTO shop.customers SELECT generate_series(101, 200);
INSERT INTO shop.orders SELECT i % 3 + 1, i / 3 * 7 + 1000, 101 + i % 100 FROM generate_series(0, 299) i;
INSERT INTO shop.lines SELECT tenant_id, id FROM shop.orders, generate_series(1, 2);
INSERT INTO shop.reviews SELECT 101 + i % 102, 'r' || i FROM generate_series(0, 101) i;
CREATE TABLE shop.carts AS
SELECT ARRAY[101 + i % 100, 102 + i % 100] AS customer_ids FROM generate_series(0, 199) i;
CREATE TABLE shop.events AS
SELECT jsonb_build_object('<b>"it''s" {{ x }}', jsonb_build_object('customer_id', 101 + i % 100)) AS body
FROM generate_series(0, 199) i;
CREATE TABLE shop.photos (id uuid PRIMARY KEY);
INSERT INTO shop.photos SELECT md5('photo' || i)::uuid FROM generate_series(1, 50) i;
CREATE TABLE shop.videos (id uuid PRIMARY KEY);
INSERT INTO shop.videos SELECT md5('video' || i)::uuid FROM generate_series(1, 50) i;
CREATE TABLE shop.likes AS
SELECT E'<i>"It\'s"\n\\Photo' AS owner_type, id AS owner_id FROM shop.photos, generate_series(1, 2)
UNION ALL SELECT '{{ Video }}', id FROM shop.videos, generate_series(1, 2);

CREATE SCHEMA "odd ""schema"".x";
CREATE SCHEMA listed;
CREATE TABLE listed.names (place integer GENERATED ALWAYS AS IDENTITY, name text);
INSERT INTO listed.names (name) VALUES
    ('it''s "quoted"'), ('<b>bold</b> &amp; <script>'), (E'back\\slash \\N\\'), ('**stars** _x_ `tick` [a](b)'),
    (E'two\nlines\r; DROP TABLE shop.lines; --'), ('{{ 1 / 0 }} {% raw %} ${HOME} !'), ('%%{init: {}}%% #35; $$x$$'),
    ('direction LR style a:#f00;'), (U&'Gr\00F6\00DFe \65E5\672C \2028\0085\007F\0001'), (':var \! */ // }');
DO $$
DECLARE
    odd record;
BEGIN
    FOR odd IN SELECT * FROM listed.names LOOP
        EXECUTE format('CREATE TABLE %1$s.%2$I AS SELECT md5(%3$L || i) AS %2$I FROM generate_series(1, 60) i;'
                       'ALTER TABLE %1$s.%2$I ADD PRIMARY KEY (%2$I);'
                       'CREATE TABLE %1$s.child_%3$s AS SELECT %2$I FROM %1$s.%2$I, generate_series(1, 2)',
                       '"odd ""schema"".x"', odd.name, odd.place);
    END LOOP;
END $$;
SELECT count(*) FROM spind_discover('{shop, "odd \"schema\".x"}'::text[], nested => true, label => 'all');
