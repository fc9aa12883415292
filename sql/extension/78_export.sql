
-- The results, in other programs' formats.

CREATE FUNCTION spind_export(format text, label text DEFAULT NULL, around regclass DEFAULT NULL)
RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off
SET extra_float_digits = 1 AS $$
DECLARE
    formats CONSTANT text[] := '{sql,json,mermaid,dot,dbml,dbt,tbls,metanome}';
    wanted text := lower(btrim(format, E' \t\r\n'));
    links @extschema@.spind_link[];
BEGIN
    IF (wanted = ANY (formats)) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = coalesce('invalid value for format: "' || format || '"', 'format must not be null'),
            HINT = 'Valid values are "' || array_to_string(formats, '", "') || '".';
    END IF;
    IF around IS NOT NULL
       AND NOT EXISTS (SELECT FROM pg_class WHERE oid = around AND relkind IN ('r', 'p', 'v', 'm', 'f')) THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a table or view', around);
    END IF;

    -- A partition's keys are its table's.
    around := coalesce(pg_partition_root(around), around);
    PERFORM @extschema@.spind_label_tables(label);
    IF wanted = 'metanome' THEN
        RETURN @extschema@.spind_export_metanome(label, around);
    END IF;

    links := @extschema@.spind_links(label, around);
    RETURN CASE wanted
        WHEN 'sql' THEN @extschema@.spind_export_sql(links)
        WHEN 'mermaid' THEN @extschema@.spind_export_mermaid(links, around)
        WHEN 'dbml' THEN @extschema@.spind_export_dbml(links, around)
        WHEN 'dbt' THEN @extschema@.spind_export_dbt(links)
        WHEN 'tbls' THEN @extschema@.spind_export_tbls(links)
        WHEN 'json' THEN @extschema@.spind_export_json(links, label, around)
        WHEN 'dot' THEN @extschema@.spind_export_dot(links, around) END;
END $$;
COMMENT ON FUNCTION spind_export(text, text, regclass) IS
    'the results as sql, json, mermaid, dot, dbml, dbt, tbls or metanome';
