-- The joins that are known other than from sketches, and spind_joinable.

-- The bases are those of KnownLink.  With a table, all of its dependencies are added.  A link that
-- several runs found comes first from the newest.
CREATE FUNCTION spind_known_links(rel oid)
RETURNS TABLE (dep_relid oid, dep_attnums smallint[], ref_relid oid, ref_attnums smallint[],
               basis smallint, confidence float8, coverage float8)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT conrelid, conkey, confrelid, confkey, 0::smallint, 1::float8,
           CASE WHEN convalidated THEN 1::float8 END
    FROM pg_constraint
    WHERE contype = 'f' AND conparentid = 0 AND rel IN (0, conrelid, confrelid)
    UNION ALL
    (SELECT e.dep_relid, e.dep_attnums, e.ref_relid, e.ref_attnums,
            CASE WHEN e.is_suggested THEN 2 ELSE 3 END::smallint, e.score,
            1 - (e.orphan_rows + e.placeholder_rows)::float8 / nullif(e.total, 0)
     FROM spind_evidence e
     WHERE e.condition IS NULL AND e.subpath IS NULL AND e.score >= 0.05
       AND rel IN (0, e.dep_relid, e.ref_relid)
     ORDER BY e.run_id DESC)
    UNION ALL
    (SELECT i.dep_relid, i.dep_attnums, i.ref_relid, i.ref_attnums, 3::smallint, i.fk_score, i.coverage
     FROM spind_inds i
     WHERE rel <> 0 AND i.dep_relid = rel AND i.fk_score IS NOT NULL AND i.total > 0
       AND ARRAY(SELECT attname::text FROM pg_attribute
                 WHERE attrelid = rel AND attnum > 0) COLLATE "default" @> i.dep_columns
     ORDER BY i.run_id DESC);
END;
COMMENT ON FUNCTION spind_known_links(oid) IS
    'internal: the declared keys and ranked parents that touch a table, or all if it is 0';
REVOKE ALL ON FUNCTION spind_known_links(oid) FROM PUBLIC;

CREATE VIEW spind_decided_links WITH (security_invoker) AS
SELECT dep_relid, dep_attnums, ref_relid, ref_attnums, decision <> 'rejected' AS is_approved
FROM spind_decisions_in_force
WHERE condition_digest = '' AND subpath_digest = '';
COMMENT ON VIEW spind_decided_links IS 'internal: the decisions on plain relationships that count';
GRANT SELECT ON spind_decided_links TO PUBLIC;

CREATE FUNCTION spind_join_condition(dep oid, dep_attnums smallint[], dep_sources text[],
                                     ref oid, ref_attnums smallint[], ref_sources text[])
RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    conditions text[];
BEGIN
    FOR i IN 1 .. cardinality(dep_attnums) LOOP
        conditions[i] := @extschema@.spind_equal(
            @extschema@.spind_describe_column(dep, dep_attnums[i]), dep_sources[i],
            @extschema@.spind_describe_column(ref, ref_attnums[i]), ref_sources[i]);
    END LOOP;
    RETURN array_to_string(conditions, ' AND ');
END $$;
COMMENT ON FUNCTION spind_join_condition(oid, smallint[], text[], oid, smallint[], text[]) IS
    'internal: true where the values of two lists of columns are equal';

CREATE FUNCTION spind_find_joinable(rel oid, attnums smallint[], k integer)
RETURNS TABLE (relid oid, ref_attnums smallint[], containment float8, basis text,
               is_outward boolean, coverage float8)
LANGUAGE c STABLE PARALLEL UNSAFE ROWS 10 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION spind_find_joinable(oid, smallint[], integer) IS
    'internal: what spind_joinable shows';

CREATE FUNCTION spind_joinable(rel regclass, columns text[], k integer DEFAULT 10)
RETURNS TABLE (rank integer, ref_schema text, ref_table text, ref_columns text[],
               containment float8, is_exact boolean, basis text, direction text, coverage float8,
               sql text)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    attnums smallint[] := @extschema@.spind_checked_columns(rel, columns);
BEGIN
    RETURN QUERY
    SELECT j.place::integer, n.nspname::text COLLATE "default", c.relname::text COLLATE "default",
           names, j.containment, j.coverage IS NOT NULL, j.basis,
           CASE j.is_outward WHEN true THEN 'references' WHEN false THEN 'referenced_by' END,
           j.coverage,
           format('SELECT * FROM %s a JOIN %s b ON %s',
                  @extschema@.spind_scan_target(rel::oid), @extschema@.spind_scan_target(j.relid),
                  @extschema@.spind_join_condition(
                      rel::oid, attnums, ARRAY(SELECT format('a.%I', unnest(columns))),
                      j.relid, j.ref_attnums, ARRAY(SELECT format('b.%I', unnest(names)))))
    FROM @extschema@.spind_find_joinable(rel::oid, attnums, k) WITH ORDINALITY
         AS j (relid, ref_attnums, containment, basis, is_outward, coverage, place)
    JOIN pg_class c ON c.oid = j.relid
    JOIN pg_namespace n ON n.oid = c.relnamespace,
    @extschema@.spind_column_names(j.relid, j.ref_attnums) AS names
    ORDER BY j.place;
END $$;
COMMENT ON FUNCTION spind_joinable(regclass, text[], integer) IS
    'the k places that hold the most of these columns'' values, each with its join';
