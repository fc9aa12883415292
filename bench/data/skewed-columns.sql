-- 500 tables of twenty numeric columns.  Half of all columns crowd around one distribution, with
-- hundreds of values each, and so are slow to tell apart.  The others have a few values anywhere.
SELECT format('CREATE TABLE m%s AS SELECT %s FROM generate_series(1, 400) i', t,
              string_agg(format(CASE WHEN c <= 10 THEN 'abs(hashint4extended(i, %1$s) %% 100000) AS c%2$s'
                                     ELSE '%1$s * 37 + abs(hashint4extended(i, %1$s) %% 8) * 100 AS c%2$s' END,
                                20 * t + c, c), ', '))
FROM generate_series(1, 500) t, generate_series(1, 20) c GROUP BY t \gexec
