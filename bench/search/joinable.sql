-- How well spind_joinable agrees with the listed keys, for the sides of up to twenty of them.

CREATE TEMP TABLE asked AS SELECT * FROM keys WHERE has_rows ORDER BY luck(keys::text) LIMIT 20;

SELECT figure('spind_joinable of a reference: its parent is first', count(*) FILTER (WHERE EXISTS (
           SELECT FROM spind_joinable(a.dep, a.deps, 1), keys k
           WHERE (k.dep, k.deps, k.ref, k.refs)
                 = (a.dep, a.deps, format('%I.%I', ref_schema, ref_table)::regclass, ref_columns))), count(*))
FROM asked a;

-- A place is listed if it references the key, or the key references it.
SELECT figure('spind_joinable of a key: places that are listed', count(*) FILTER (WHERE EXISTS (
           SELECT FROM keys k WHERE (k.ref, k.refs, k.dep, k.deps) = (a.ref, a.refs, rel, ref_columns)
                                 OR (k.dep, k.deps, k.ref, k.refs) = (a.ref, a.refs, rel, ref_columns))), count(*))
FROM (SELECT DISTINCT ref, refs FROM asked) a, spind_joinable(ref, refs),
     LATERAL (SELECT format('%I.%I', ref_schema, ref_table)::regclass) AS found (rel);
