-- :tables tables of ten columns that are all small integers, so that about half of all pairs of
-- columns are dependencies.  Every table refers to the one before it.
SELECT format($$
    CREATE TABLE t%1$s AS
    SELECT i AS id, 1 + i * 7 %% %4$s AS t%2$s_id, %5$s FROM generate_series(1, %3$s) i;
    ALTER TABLE t%1$s ADD PRIMARY KEY (id)$$, t, t - 1, 20 + t * 37 % 100, 20 + (t - 1) * 37 % 100,
    (SELECT string_agg(format('1 + abs(hashtext(''%s.%s.'' || i) %% %s) AS n%2$s', t, c, 3 * c), ', ')
     FROM generate_series(1, 8) c))
FROM generate_series(1, :tables) t \gexec
