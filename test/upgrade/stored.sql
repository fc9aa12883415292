-- What the public views show of all that is stored.
\ir dumped.sql
SELECT * FROM spind_inds i ORDER BY i::text;
SELECT * FROM spind_skipped s ORDER BY s::text;
SELECT * FROM spind_sketches s ORDER BY s::text;
SELECT * FROM spind_domains d ORDER BY d::text;
SELECT * FROM spind_joinable('app.orders', '{customer_id}', 1);
