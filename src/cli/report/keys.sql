-- The report's keys: the suggestions, best first, then the others.  $1 is a label, or NULL for all.
-- The first columns are for the diagrams, and the last is for the page's scripts.
WITH links AS MATERIALIZED (SELECT * FROM unnest(@extschema@.spind_links($1, NULL))),
schemas AS (
    SELECT count(DISTINCT name) > 1 AS are_several
    FROM links, unnest(ARRAY[dep_path[1], ref_path[1]]) AS name),
history AS MATERIALIZED (
    SELECT id, jsonb_agg(jsonb_build_object('at', counted_at, 'orphans', orphan_rows)
                         ORDER BY counted_at) AS counts
    FROM @extschema@.spind_history
    WHERE orphan_rows IS NOT NULL AND ($1 IS NULL OR label = $1)
    GROUP BY id)
SELECT (relationship).dep_relid, dep_name, (relationship).ref_relid, ref_name,
       array_to_string(dep_path[3:], ', '), kind, (suggestion).id,
       jsonb_build_object('kind', kind, 'dep', (relationship).dep_relid::text, 'dep_name', dep_name,
                          'ref', (relationship).ref_relid::text, 'ref_name', ref_name)
       || CASE WHEN (suggestion).id IS NULL THEN '{}'
               ELSE to_jsonb(suggestion) || jsonb_build_object('history', coalesce(counts, '[]')) END
FROM links LEFT JOIN history ON history.id = (suggestion).id, schemas,
concat(CASE WHEN are_several THEN dep_path[1] || '.' END, dep_path[2]) AS dep_name,
concat(CASE WHEN are_several THEN ref_path[1] || '.' END, ref_path[2]) AS ref_name,
coalesce((suggestion).confidence,
         CASE WHEN constraint_name IS NULL THEN 'accepted' ELSE 'declared' END) AS kind
ORDER BY (suggestion).score DESC NULLS LAST, (suggestion).id, dep_path, ref_path
