
-- The exports that programs read.

CREATE FUNCTION spind_export_json(links spind_link[], label text, around regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN json_build_object(
    'format_version', 1, 'database', current_database(), 'label', label,
    'tables', ARRAY(
        SELECT json_build_object(
            'schema', schema_name, 'name', table_name,
            'columns', ARRAY(SELECT json_build_object('name', c.name, 'type', c.type,
                                                      'not_null', c.not_null)
                             FROM spind_table_columns(rel) c ORDER BY c.attnum),
            'primary_key', spind_column_names(rel, spind_primary_key(rel)))
        FROM spind_linked_tables(links, around) ORDER BY place),
    'relationships', ARRAY(
        SELECT json_build_object(
            'id', (relationship).id,
            'kind', CASE WHEN constraint_name IS NULL THEN 'suggested' ELSE 'declared' END,
            'constraint', constraint_name,
            'dep_schema', dep_path[1], 'dep_table', dep_path[2], 'dep_columns', dep_path[3:],
            'ref_schema', ref_path[1], 'ref_table', ref_path[2], 'ref_columns', ref_path[3:],
            'condition', (relationship).condition, 'decision', decision,
            'status', coalesce((suggestion).status, CASE (spind_constraint_for(relationship)).is_valid
                                                    WHEN true THEN 'enforced'
                                                    WHEN false THEN 'not_validated' END),
            'label', (suggestion).label, 'score', (suggestion).score,
            'confidence', (suggestion).confidence, 'coverage', (suggestion).coverage,
            'orphan_rows', (suggestion).orphan_rows, 'placeholder_rows', (suggestion).placeholder_rows,
            'reasons', coalesce((suggestion).reasons, '{}'))
        FROM unnest(links) WITH ORDINALITY ORDER BY ordinality))::text || E'\n';
COMMENT ON FUNCTION spind_export_json(spind_link[], text, regclass) IS
    'internal: the tables and keys as one JSON object';
