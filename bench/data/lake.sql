-- :tables tables in families of four, with declared keys: parties have orders, whose lines name
-- items.  All families use the same column names, ids count from 1, and names, cities and titles
-- come from shared lists, so no single value gives a family away.  Most tables have a few dozen
-- rows, and those of one family in 500 have tens of thousands.
CREATE FUNCTION pg_temp.pick(family int, purpose int, i int, choices int) RETURNS int IMMUTABLE
RETURN abs(hashint8extended(family * 1000000::bigint + i, purpose) % choices);

SELECT format($$
    CREATE TABLE parties%1$s AS
    SELECT i AS id, 'Party ' || pg_temp.pick(%1$s, 1, i, 20000) AS name,
           'City ' || pg_temp.pick(%1$s, 2, i, 300) AS city,
           date '2015-01-01' + pg_temp.pick(%1$s, 3, i, 3000) AS joined,
           100 * pg_temp.pick(%1$s, 4, i, 50) AS credit, i %% 7 > 0 AS is_active
    FROM generate_series(1, %2$s) i;
    CREATE TABLE items%1$s AS
    SELECT i AS id, 'S%1$s-' || i AS sku, 'Item ' || pg_temp.pick(%1$s, 5, i, 5000) AS title,
           pg_temp.pick(%1$s, 6, i, 900) / 10.0 AS weight
    FROM generate_series(1, %2$s) i;
    CREATE TABLE orders%1$s AS
    SELECT i AS id, 1 + pg_temp.pick(%1$s, 7, i, %2$s) AS party_id,
           (ARRAY['new', 'paid', 'sent', 'lost'])[1 + pg_temp.pick(%1$s, 8, i, 4)] AS status,
           date '2023-01-01' + pg_temp.pick(%1$s, 9, i, 700) AS placed,
           pg_temp.pick(%1$s, 10, i, 20000) / 100.0 AS total
    FROM generate_series(1, 2 * %2$s) i;
    CREATE TABLE lines%1$s AS
    SELECT i AS id, 1 + i %% (2 * %2$s) AS order_id, 1 + pg_temp.pick(%1$s, 11, i, %2$s) AS item_id,
           1 + pg_temp.pick(%1$s, 12, i, 9) AS quantity, pg_temp.pick(%1$s, 13, i, 200) + 0.99 AS price
    FROM generate_series(1, 4 * %2$s) i;
    ALTER TABLE parties%1$s ADD PRIMARY KEY (id);
    ALTER TABLE items%1$s ADD PRIMARY KEY (id);
    ALTER TABLE orders%1$s ADD PRIMARY KEY (id), ADD FOREIGN KEY (party_id) REFERENCES parties%1$s;
    ALTER TABLE lines%1$s ADD FOREIGN KEY (order_id) REFERENCES orders%1$s,
                          ADD FOREIGN KEY (item_id) REFERENCES items%1$s$$,
    family, CASE WHEN family % 500 = 250 THEN 20000
                 ELSE 10 + 1000 / (1 + pg_temp.pick(family, 0, 0, 200)) END)
FROM generate_series(1, :tables / 4) family \gexec
