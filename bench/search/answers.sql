-- How often the first answer of spind_search has an example's tables, and its query yields the example.

-- NULL if 100 MB of documents do not tell, as where each repeats thousands of rows.
CREATE FUNCTION pg_temp.yields(query text, example jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    document jsonb;
    bytes bigint := 0;
BEGIN
    FOR document IN EXECUTE coalesce(query, 'SELECT NULL::jsonb') LOOP
        IF document @> example THEN
            RETURN true;
        END IF;
        bytes := bytes + pg_column_size(document);
        IF bytes > 1e8 THEN
            RETURN NULL;
        END IF;
    END LOOP;
    RETURN false;
END $$;

CREATE TEMP TABLE answers AS
SELECT e.*, tables, reproduced, (found @> sources AND found <@ sources) AS is_right,
       pg_temp.yields(sql, example), CASE WHEN is_flat THEN 'flat' ELSE 'nested' END AS kind
FROM examples e LEFT JOIN LATERAL spind_search(example, 1) s ON true,
     LATERAL (SELECT ARRAY(SELECT format('%I.%I', s, t)::regclass FROM unnest(schemas, tables) u (s, t)))
         AS listed (found);

SELECT figure(format('spind_search, %s: %s', kind, title), count(*) FILTER (WHERE is_met), count(is_met))
FROM answers, LATERAL (VALUES ('has the right tables', is_right), ('yields the example', yields),
                              ('says rightly whether it does', (reproduced = 1) IS TRUE = yields))
                  AS measure (title, is_met)
GROUP BY kind, title ORDER BY kind DESC, title;

SELECT format('%s %s: found %s, which reproduces %s and yields %s, for %s', number, sources, tables,
              round(reproduced::numeric, 2), yields, left(example::text, 400))
FROM answers WHERE :mistakes AND NOT (is_right AND yields) ORDER BY number;
