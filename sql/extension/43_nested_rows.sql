
-- The values at a subpath, as a table.  The rules at the head of the next file hold here too.

-- jsonpath's strict mode keeps a step from looking through an array, as lax mode would, and its
-- silence passes over a value of the wrong kind.
CREATE FUNCTION spind_follow_subpath(col spind_column, subpath text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    reached text := quote_ident(col.name);
    element @extschema@.spind_column := @extschema@.spind_element_of(col);
    taken record;
BEGIN
    IF element.type IS NOT NULL THEN
        reached := format('pg_catalog.unnest(%s)', reached);
        subpath := substr(subpath, length('[]') + 1);
        col := element;
    END IF;
    IF col.is_domain AND col.type = ANY ('{json,jsonb}'::regtype[]) THEN
        reached := reached || '::' || format_type(col.type, NULL);
    END IF;
    IF col.type = 'json'::regtype THEN
        reached := '@extschema@.spind_as_jsonb(' || reached || ')';
    END IF;
    FOR taken IN SELECT * FROM @extschema@.spind_path_steps(subpath) ORDER BY place LOOP
        reached := CASE
            WHEN taken.key IS NOT NULL THEN format('%s -> %L::text', reached, taken.key)
            WHEN taken.step = '->{scalar}' THEN reached
            ELSE format('pg_catalog.jsonb_path_query(%s, %L, silent => true)', reached,
                        CASE taken.step WHEN '[]' THEN 'strict $[*]'
                                        WHEN '->{value}' THEN 'strict $.*'
                                        ELSE 'strict $.keyvalue().key' END) END;
    END LOOP;
    RETURN reached;
END $$;
COMMENT ON FUNCTION spind_follow_subpath(spind_column, text) IS
    'internal: an expression for a select list that yields each value at a subpath';

CREATE FUNCTION spind_is_in_json(r spind_relationship) RETURNS boolean
LANGUAGE sql STABLE
RETURN CASE WHEN (r).subpath IS NULL THEN false
            ELSE spind_holds_json(spind_describe_column((r).dep_relid, (r).dep_attnums[1])) END;
COMMENT ON FUNCTION spind_is_in_json(spind_relationship) IS
    'internal: whether the dependent values are scalars of a document';

CREATE FUNCTION spind_json_type_alias(col spind_column) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
RETURN CASE (col).name WHEN 'spind_json_type' THEN 'spind_json_kind' ELSE 'spind_json_type' END;
COMMENT ON FUNCTION spind_json_type_alias(spind_column) IS
    'internal: a name for the JSON type of a scalar, other than its column''s';

-- The one column has the name of the column that holds the values, so that the predicates need not
-- know of subpaths.  A scalar of a document comes as text, with its JSON type beside it.
CREATE FUNCTION spind_dependent_rows(r spind_relationship) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    source text := @extschema@.spind_scan_target(r.dep_relid);
    col @extschema@.spind_column;
BEGIN
    IF r.subpath IS NULL THEN
        RETURN source;
    END IF;
    IF (@extschema@.spind_describe_dependent(r, 1)).type IS NULL THEN
        RAISE datatype_mismatch USING MESSAGE = @extschema@.spind_type_mismatch(r);
    END IF;
    col := @extschema@.spind_describe_column(r.dep_relid, r.dep_attnums[1]);
    IF NOT @extschema@.spind_holds_json(col) THEN
        RETURN format('(SELECT %s AS %I FROM %s)',
                      @extschema@.spind_follow_subpath(col, r.subpath), col.name, source);
    END IF;
    -- OFFSET 0 has each document fetched once.
    RETURN format('(SELECT CASE jsonb_typeof(v) WHEN ''number'' THEN trim_scale(v::numeric)::text '
                  'ELSE v #>> ''{}''::text[] END AS %I, jsonb_typeof(v) AS %I '
                  'FROM (SELECT %s FROM %s OFFSET 0) AS reached (v) '
                  'WHERE jsonb_typeof(v) IN (''number'', ''string'', ''boolean''))',
                  col.name, @extschema@.spind_json_type_alias(col),
                  @extschema@.spind_follow_subpath(col, r.subpath), source);
END $$;
COMMENT ON FUNCTION spind_dependent_rows(spind_relationship) IS
    'internal: the dependent side in a FROM clause: its table, or a row for each value at its subpath';
