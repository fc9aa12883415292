-- The recall at 10 of spind_similar for twenty numeric columns.  A neighbour is right if its exact
-- distance, over all rows, is as low as the tenth lowest.

CREATE TEMP TABLE columns AS
SELECT row_number() OVER ()::integer AS id, schema_name, table_name, column_name,
       format('%I.%I', schema_name, table_name)::regclass AS rel, luck(table_name, column_name)
FROM spind_similar(1);

CREATE TEMP TABLE distributions (id integer PRIMARY KEY, steps float8[], shares float8[],
                                 median float8, median_share float8);
ALTER TABLE distributions ALTER steps SET STORAGE EXTERNAL, ALTER shares SET STORAGE EXTERNAL;
SELECT format($$
    INSERT INTO distributions
    SELECT %s, array_agg(v ORDER BY v), array_agg(share ORDER BY v),
           min(v) FILTER (WHERE share >= 0.5), min(share) FILTER (WHERE share >= 0.5)
    FROM (SELECT v, sum(count(*)) OVER (ORDER BY v)::float8 / sum(count(*)) OVER ()::float8 AS share
          FROM (SELECT %I::text::float8 FROM %s) AS t (v) WHERE v <> 'NaN' GROUP BY v) AS steps$$,
    id, column_name, rel)
FROM columns \gexec

-- The widest gap is at one of a's steps, or just before one.  Stops once it is past `enough`.
CREATE FUNCTION pg_temp.distance(a_steps float8[], a_shares float8[], b_steps float8[],
                                 b_shares float8[], enough float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    widest float8 := 0;
    j integer;
BEGIN
    IF cardinality(a_steps) > cardinality(b_steps) THEN
        RETURN pg_temp.distance(b_steps, b_shares, a_steps, a_shares, enough);
    END IF;
    -- Appending to a stored array reads it into memory, once.
    b_steps := b_steps || '{}'::float8[];
    FOR i IN 1 .. cardinality(a_steps) LOOP
        j := width_bucket(a_steps[i], b_steps);
        widest := greatest(widest, abs(a_shares[i] - coalesce(b_shares[j], 0)),
                           abs(coalesce(a_shares[i - 1], 0)
                               - coalesce(b_shares[j - (b_steps[j] = a_steps[i])::integer], 0)));
        EXIT WHEN widest > enough;
    END LOOP;
    RETURN widest;
END $$;

CREATE TEMP TABLE returned AS
SELECT own.id, pg_temp.distance(a.steps, a.shares, b.steps, b.shares, 1)
FROM spind_similar(10) s
JOIN (SELECT * FROM columns ORDER BY luck LIMIT 20) own
     USING (schema_name, table_name, column_name)
JOIN columns other ON (other.schema_name, other.table_name, other.column_name)
                      = (similar_schema, similar_table, similar_column)
JOIN distributions a ON a.id = own.id JOIN distributions b ON b.id = other.id;

SELECT figure('spind_similar: recall at 10', sum(hits / 10.0), count(*))
FROM (SELECT id, max(distance) + 1e-9 AS farthest FROM returned GROUP BY id) AS asked
JOIN (SELECT id, steps || '{}' AS steps, shares || '{}' AS shares FROM distributions OFFSET 0) a USING (id),
-- The gap at the other's median rules out most.
LATERAL (SELECT pg_temp.distance(a.steps, a.shares, b.steps, b.shares, farthest) AS tenth
         FROM distributions b
         WHERE b.id <> a.id
           AND abs(coalesce(a.shares[width_bucket(b.median, a.steps)], 0) - b.median_share) <= farthest
         ORDER BY 1 OFFSET 9 LIMIT 1) AS t,
LATERAL (SELECT count(*) AS hits FROM returned r
         WHERE r.id = a.id AND r.distance <= tenth + 1e-9) AS h;
