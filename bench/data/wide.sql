-- :tables tables of ten columns and 20 to 119 rows, like an application's.  Ids count from 1 in
-- each; every table refers to the one before it by id and by code.
SELECT format($$
    CREATE TABLE t%1$s AS
    SELECT i AS id, 1 + i * 7 %% %4$s AS t%2$s_id, md5('%1$s/' || i)::uuid AS token,
           'C%1$s-' || i AS code, 'C%2$s-' || 1 + i * 3 %% %4$s AS t%2$s_code,
           'Item ' || left(md5(i || '/%1$s'), 8) AS name,
           (ARRAY['new', 'open', 'closed'])[1 + i %% 3] AS status, 1 + i * %1$s %% 9 AS quantity,
           (abs(hashtext('%1$s.' || i) %% 1000000) / 100.0)::numeric(10, 2) AS amount,
           timestamptz '2020-01-01 00:00+00' + (%1$s * 1000 + i) * interval '17 s' AS created_at
    FROM generate_series(1, %3$s) i;
    ALTER TABLE t%1$s ADD PRIMARY KEY (id)$$, t, t - 1, 20 + t * 37 % 100, 20 + (t - 1) * 37 % 100)
FROM generate_series(1, :tables) t \gexec
