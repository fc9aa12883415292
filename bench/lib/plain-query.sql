-- Writes the query that counts unary dependencies at :threshold without spind, for PostgreSQL or
-- DuckDB: group each column in its own type, cast the distinct values to text, and self-join.
WITH columns AS (
    SELECT table_name,
           format('SELECT %1$s AS col, %2$I::text AS val, count(*) AS n FROM %3$I '
                  'WHERE %2$I IS NOT NULL GROUP BY %2$I',
                  row_number() OVER (), column_name, table_name) AS query
    FROM information_schema.columns WHERE table_schema = 'public'
), tables AS (
    SELECT '(' || string_agg(query, ' UNION ALL ') || ')' AS query FROM columns GROUP BY table_name
)
SELECT format($$
    WITH vals AS MATERIALIZED (%s),
         totals AS (SELECT col, sum(n) AS total FROM vals GROUP BY col),
         pairs AS (SELECT dep.col, sum(dep.n) AS matched
                   FROM vals dep JOIN vals ref ON dep.val = ref.val AND dep.col <> ref.col
                   GROUP BY dep.col, ref.col)
    SELECT count(*) FROM pairs JOIN totals USING (col) WHERE matched::float8 / total >= %s;$$,
    string_agg(query, E'\nUNION ALL '), :threshold)
FROM tables;
