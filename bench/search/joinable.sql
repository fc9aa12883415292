-- The recall at 10 of spind_joinable for 200 columns, from sketches alone.  A result is right if its
-- exact containment is as high as the tenth highest, since ties can be broken in any way.

-- Each value is spelled so that equal spellings are equal values, by docs/semantics.md.
CREATE TEMP TABLE held (id integer, value text COLLATE "C");
SELECT format('INSERT INTO held SELECT DISTINCT %s, %s FROM (SELECT %I AS v FROM %s) AS t '
              'WHERE v IS DISTINCT FROM NULL', id,
              CASE WHEN is_number THEN
                       $$regexp_replace(trim_scale(v::text::numeric)::text, '\.', ' point ')$$
                   WHEN type = ANY ('{text,varchar,bpchar,name,uuid}'::regtype[])
                        OR type IN (SELECT enumtypid FROM pg_enum) THEN
                       'CASE WHEN length(v::text) > 40 THEN md5(v::text) ELSE v::text END'
                   WHEN type = ANY ('{date,timestamp}'::regtype[]) THEN $$'timestamp ' || v::timestamp$$
                   ELSE format('%L || md5(v::text)', type) END,
              column_name, rel)
FROM columns \gexec
ANALYZE held;

CREATE TEMP TABLE asked AS SELECT * FROM columns ORDER BY luck LIMIT 200;
ANALYZE asked;

CREATE TEMP TABLE exact AS
SELECT own.id, other.id AS other_id, count(*) AS shared
FROM asked JOIN held own USING (id) JOIN held other ON other.value = own.value AND other.id <> own.id
GROUP BY 1, 2;
CREATE INDEX ON exact (id, other_id);

SELECT pg_temp.figure('spind_joinable, recall at 10', avg(hits / wanted::numeric), count(*), 0.9)
FROM asked,
LATERAL (SELECT count(*) AS wanted, min(shared) AS tenth
         FROM (SELECT shared FROM exact WHERE exact.id = asked.id ORDER BY 1 DESC LIMIT 10) AS best) AS b,
LATERAL (SELECT count(*) AS hits
         FROM spind_joinable(asked.rel, ARRAY[asked.column_name], 10) j
         JOIN columns c ON (c.schema_name, c.table_name, c.column_name)
                           = (j.ref_schema, j.ref_table, j.ref_columns[1])
         JOIN exact ON (exact.id, exact.other_id) = (asked.id, c.id)
         WHERE shared >= tenth) AS h
WHERE wanted > 0;
