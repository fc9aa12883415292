-- Three-level examples from twenty of the lake's families: a party, two of its orders, and their
-- lines.  `renamed` has keys that say nothing.  `named` has the columns' names, which all families
-- share, and so gives every family a fair score.
CREATE SCHEMA examples;
CREATE TABLE examples.examples (family integer, renamed jsonb, named jsonb);

SELECT format($$
    INSERT INTO examples.examples
    SELECT %1$s, jsonb_build_object('a', name, 'b', city, 'c', joined, 'd', renamed),
           jsonb_build_object('name', name, 'city', city, 'joined', joined, 'orders', named)
    FROM parties%1$s p, LATERAL (
        SELECT jsonb_agg(jsonb_build_object('e', status, 'f', placed, 'g', total, 'h', renamed)) AS renamed,
               jsonb_agg(jsonb_build_object('status', status, 'placed', placed, 'total', total,
                                            'lines', named)) AS named
        FROM (SELECT * FROM orders%1$s WHERE party_id = p.id ORDER BY id LIMIT 2) o, LATERAL (
            SELECT jsonb_agg(jsonb_build_object('i', quantity, 'j', price)) AS renamed,
                   jsonb_agg(jsonb_build_object('quantity', quantity, 'price', price)) AS named
            FROM lines%1$s WHERE order_id = o.id) AS lines) AS orders
    WHERE p.id = (SELECT party_id FROM orders%1$s WHERE id = 1)$$,
    1 + abs(hashint4(i)) % (:tables / 4))
FROM generate_series(1, 20) i \gexec
