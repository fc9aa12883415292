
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
            'subpath', (relationship).subpath, 'condition', spind_condition_sql(relationship),
            'decision', decision,
            'status', coalesce((suggestion).status, CASE (spind_constraint_for(relationship)).is_valid
                                                    WHEN true THEN 'enforced'
                                                    WHEN false THEN 'not_validated' END),
            'label', (suggestion).label, 'score', (suggestion).score,
            'confidence', (suggestion).confidence, 'coverage', coverage,
            'orphan_rows', orphan_rows, 'placeholder_rows', placeholder_rows,
            'reasons', coalesce((suggestion).reasons, '{}'))
        FROM unnest(links) WITH ORDINALITY ORDER BY ordinality))::text || E'\n';
COMMENT ON FUNCTION spind_export_json(spind_link[], text, regclass) IS
    'internal: the tables and keys as one JSON object';

CREATE FUNCTION spind_metanome_side(table_name text, columns text[]) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN json_build_object('columnIdentifiers', ARRAY(
        SELECT json_build_object('tableIdentifier', table_name, 'columnIdentifier', name)
        FROM unnest(columns) WITH ORDINALITY AS listed (name, place) ORDER BY place));
END $$;
COMMENT ON FUNCTION spind_metanome_side(text, text[]) IS 'internal: a column combination of Metanome';

CREATE FUNCTION spind_export_metanome(label text, around regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH found AS MATERIALIZED (
        SELECT DISTINCT arity, dep_schema, dep_table, dep_columns, ref_schema, ref_table, ref_columns
        FROM spind_inds i
        WHERE (spind_export_metanome.label IS NULL OR i.label = spind_export_metanome.label)
          AND (around IS NULL OR around::oid IN (dep_relid, ref_relid)))
    SELECT coalesce(string_agg(json_build_object(
               'type', 'InclusionDependency',
               'dependant', spind_metanome_side(concat(dep_schema || dot, dep_table), dep_columns),
               'referenced', spind_metanome_side(concat(ref_schema || dot, ref_table), ref_columns)
           )::text || E'\n', '' ORDER BY found), '')
    FROM found,
         (SELECT CASE WHEN min(least(dep_schema, ref_schema)) <> max(greatest(dep_schema, ref_schema))
                      THEN '.' END FROM found) AS qualified (dot);
END;
COMMENT ON FUNCTION spind_export_metanome(text, regclass) IS
    'internal: every stored dependency, as in a result file of Metanome';
