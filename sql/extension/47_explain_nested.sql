
-- What spind_explain adds about an array or JSON column, or a subpath, that has no parent.

CREATE FUNCTION spind_has_inside(col spind_column) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN spind_holds_json(col) OR (spind_element_of(col)).type IS NOT NULL;
COMMENT ON FUNCTION spind_has_inside(spind_column) IS 'internal: whether a column holds arrays or JSON';

CREATE FUNCTION spind_nested_notes(dep oid, attnums smallint[], subpath text) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col @extschema@.spind_column := @extschema@.spind_describe_column(dep, attnums[1]);
    inside text[];
BEGIN
    IF cardinality(attnums) > 1 OR NOT @extschema@.spind_has_inside(col) THEN
        RETURN '{}';
    END IF;

    inside := ARRAY(
        SELECT DISTINCT format('%s has a suggested parent; ask for it by that name', col.name || e.subpath)
        FROM @extschema@.spind_evidence e
        WHERE e.dep_relid = dep AND e.dep_attnums = attnums AND e.is_suggested AND e.subpath IS NOT NULL
          AND spind_nested_notes.subpath IS NULL
        ORDER BY 1)
        || ARRAY(
        SELECT DISTINCT format('the run left out %s: %s', s.column_name, s.reason)
        FROM @extschema@.spind_skipped s, left(s.column_name, -length('->...')) AS above
        WHERE s.relid = dep AND s.column_name = above || '->...'
          AND starts_with(concat(col.name, spind_nested_notes.subpath), above)
          AND starts_with(above, col.name)
        ORDER BY 1);
    IF inside = '{}'
       AND NOT EXISTS (SELECT FROM @extschema@.spind_evidence e
                       WHERE e.dep_relid = dep AND e.subpath IS NOT NULL)
       AND NOT EXISTS (SELECT FROM @extschema@.spind_runs run
                       WHERE run.is_current AND run.options @> '{"nested": true}'
                         AND @extschema@.spind_run_covers(run, dep)) THEN
        RETURN ARRAY['no stored run that you may see has searched inside this column; pass nested => true'];
    END IF;
    RETURN inside;
END $$;
COMMENT ON FUNCTION spind_nested_notes(oid, smallint[], text) IS
    'internal: what the stored runs found, cut or never saw inside a column';
