
-- The engine's equality, spelled in SQL.  Each function returns the text of an expression.
--
-- The expressions never run code that a table's owner wrote.  Casts are written only between
-- built-in types, which only a superuser can redefine; other types go through concat(), which
-- calls the output function.  Operands have exactly the types of a built-in operator, so that one
-- elsewhere on the search_path cannot be a better match.

CREATE FUNCTION spind_operand(col spind_column, source text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE
    WHEN (col).type_class = 'printed' OR spind_is_enum(col) THEN
        format('CASE WHEN %1$s IS DISTINCT FROM NULL THEN pg_catalog.concat(%1$s) END', source)
    WHEN (col).type_class = 'float' THEN source || '::text::numeric'
    WHEN (col).type = 'oid'::regtype THEN source || '::bigint'
    WHEN (col).type_class = 'text' AND (col).type <> 'text'::regtype THEN source || '::text'
    WHEN (col).is_domain THEN source || '::' || format_type((col).type, -1)
    ELSE source END;
COMMENT ON FUNCTION spind_operand(spind_column, text) IS
    'internal: a value, in the type in which its class is compared';

CREATE FUNCTION spind_as_text(col spind_column, source text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN format(CASE WHEN (col).type_class IN ('text', 'printed') THEN '%s'
                   WHEN (col).type_class IN ('numeric', 'float') THEN 'trim_scale(%s)::text'
                   ELSE '%s::text' END, spind_operand(col, source));
COMMENT ON FUNCTION spind_as_text(spind_column, text) IS 'internal: a value, spelled plainly';

-- Text equals only a whole number in bigint's range.
CREATE FUNCTION spind_as_comparable_text(col spind_column, source text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN (col).type_class IN ('numeric', 'float') THEN
    format('CASE WHEN %1$s = trunc(%1$s) AND %1$s BETWEEN ''-9223372036854775808'' '
           'AND ''9223372036854775807'' THEN %2$s END',
           spind_operand(col, source), spind_as_text(col, source))
    ELSE spind_as_text(col, source) END;
COMMENT ON FUNCTION spind_as_comparable_text(spind_column, text) IS
    'internal: the text that equals a value, or NULL if none does';

CREATE FUNCTION spind_collate_clause(dep spind_column, ref spind_column) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN (dep).collation_id NOT IN (0, (ref).collation_id) AND (ref).collation_id <> 0
            THEN ' COLLATE ' || (ref).collation_id::regcollation::text ELSE '' END;
COMMENT ON FUNCTION spind_collate_clause(spind_column, spind_column) IS
    'internal: makes the parent''s collation decide, as it does for a foreign key';

CREATE FUNCTION spind_equal(dep spind_column, dep_source text, ref spind_column, ref_source text)
RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dep_value text := @extschema@.spind_operand(dep, dep_source);
    ref_value text := @extschema@.spind_operand(ref, ref_source);
    equals text := '=';
BEGIN
    IF @extschema@.spind_is_number(dep) AND @extschema@.spind_is_number(ref) THEN
        IF dep.type_class = 'integer' AND ref.type_class <> 'integer' THEN
            dep_value := dep_value || '::numeric';
        ELSIF dep.type_class <> 'integer' AND ref.type_class = 'integer' THEN
            ref_value := ref_value || '::numeric';
        END IF;
    ELSIF dep.type_class = 'native' AND dep.type = ref.type THEN
        SELECT format('OPERATOR(%s.=)', typnamespace::regnamespace) INTO equals
        FROM pg_type WHERE oid = dep.type;
    ELSIF dep.type_class <> ref.type_class OR dep.type_class = 'native' THEN
        dep_value := @extschema@.spind_as_comparable_text(dep, dep_source);
        ref_value := @extschema@.spind_as_comparable_text(ref, ref_source);
    END IF;
    RETURN format('%s %s %s%s', ref_value, equals, dep_value,
                  @extschema@.spind_collate_clause(dep, ref));
END $$;
COMMENT ON FUNCTION spind_equal(spind_column, text, spind_column, text) IS
    'internal: true where a dependent value equals a referenced one';

-- The predicates below are on a row of spind_dependent_rows, which has the alias dep.

-- A scalar of a document is spelled as text there, but only a string or a bigint equals text.
CREATE FUNCTION spind_json_equal(dep spind_column, ref spind_column) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dep_source text := format('dep.%I', dep.name);
    ref_source text := format('ref.%I', ref.name);
    json_type text := format('dep.%I', @extschema@.spind_json_type_alias(dep));
    is_bigint text := format('CASE WHEN %1$s ~ ''^(0|-?[1-9][0-9]{0,18})$'' THEN %1$s::numeric '
                             'BETWEEN ''-9223372036854775808'' AND ''9223372036854775807'' END', dep_source);
BEGIN
    IF ref.type_class IN ('numeric', 'float') THEN
        RETURN format('%s = CASE WHEN %s = ''number'' OR %s THEN %s::numeric END',
                      @extschema@.spind_operand(ref, ref_source), json_type, is_bigint, dep_source);
    END IF;
    RETURN @extschema@.spind_equal(dep, dep_source, ref, ref_source)
        || CASE WHEN ref.type_class IN ('integer', 'uuid') THEN ''
                ELSE format(' AND (%s = ''string'' OR %s)', json_type, is_bigint) END;
END $$;
COMMENT ON FUNCTION spind_json_equal(spind_column, spind_column) IS
    'internal: true where a scalar of a document equals a referenced value';

CREATE FUNCTION spind_is_counted(r spind_relationship) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT concat(string_agg(format(CASE (dep).type_class
                                        WHEN 'printed' THEN 'dep.%I IS DISTINCT FROM NULL'
                                        ELSE 'dep.%I IS NOT NULL' END, (dep).name),
                                 ' AND ' ORDER BY place),
                      ' AND ' || spind_condition_sql((r).dep_relid, (r).condition, 'dep'))
        FROM spind_column_pairs(r));
COMMENT ON FUNCTION spind_is_counted(spind_relationship) IS
    'internal: true for a row that needs a parent';

CREATE FUNCTION spind_is_violation(r spind_relationship) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT format('%s AND NOT EXISTS (SELECT FROM %s AS ref WHERE %s)',
                      spind_is_counted(r), spind_parent_rows(r, true),
                      string_agg(CASE WHEN spind_is_in_json(r) THEN spind_json_equal(dep, ref)
                                      ELSE spind_equal(dep, format('dep.%I', (dep).name),
                                                       ref, format('ref.%I', (ref).name)) END,
                                 ' AND ' ORDER BY place))
        FROM spind_column_pairs(r));
COMMENT ON FUNCTION spind_is_violation(spind_relationship) IS
    'internal: true for a row that needs a parent and has none';

-- As in a run, only a relationship of one column has placeholders.
CREATE FUNCTION spind_is_placeholder(r spind_relationship, source text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col @extschema@.spind_column := @extschema@.spind_describe_dependent(r, 1);
    is_number boolean := @extschema@.spind_is_number(col);
    listed text;
BEGIN
    SELECT string_agg(CASE WHEN is_number THEN value ELSE quote_literal(value) END, ', ') INTO listed
    FROM unnest(@extschema@.spind_placeholders()) value
    WHERE CASE WHEN is_number THEN value ~ '^(0|-?[1-9][0-9]*)$'
               WHEN col.type_class = 'uuid' THEN value ~ '^[0-9a-f-]{36}$'
               ELSE col.type_class = 'text' END;
    IF listed IS NULL OR cardinality(r.dep_attnums) > 1 THEN
        RETURN NULL;
    END IF;
    source := coalesce(source, format('dep.%I', col.name));
    RETURN format('%s IN (%s)', CASE WHEN is_number THEN @extschema@.spind_operand(col, source)
                                     ELSE @extschema@.spind_as_text(col, source) END, listed);
END $$;
COMMENT ON FUNCTION spind_is_placeholder(spind_relationship, text) IS
    'internal: true for a violation that holds a placeholder; NULL if none can';

CREATE FUNCTION spind_is_orphan(r spind_relationship) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN concat(spind_is_violation(r), ' AND NOT ' || spind_is_placeholder(r));
COMMENT ON FUNCTION spind_is_orphan(spind_relationship) IS
    'internal: true for a violation that holds no placeholder';

CREATE FUNCTION spind_loosely(col spind_column, source text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN format($$regexp_replace(lower(%s COLLATE "default"), %L, '', 'g')$$,
              spind_as_text(col, source), E'^\\s*(0+(?=\\S))?|\\s+$');
COMMENT ON FUNCTION spind_loosely(spind_column, text) IS
    'internal: a value in lower case, with no outer white space and no leading zeros';

-- By way of text, so that 17.5 fails to become an integer rather than turning into 18.
CREATE FUNCTION spind_converted(dep spind_column, source text, ref spind_column) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN spind_can_reference(dep, ref) THEN source
            WHEN (ref).type = 'text'::regtype THEN spind_as_text(dep, source)
            ELSE spind_as_text(dep, source) || '::' || format_type((ref).type, -1) END;
COMMENT ON FUNCTION spind_converted(spind_column, text, spind_column) IS
    'internal: a dependent value in the parent''s type';

-- PostgreSQL 15 has no pg_input_is_valid.
CREATE FUNCTION spind_is_castable(dep spind_column, source text, ref spind_column) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    spelled text := format('(%s COLLATE "C")', @extschema@.spind_as_text(dep, source));
    pattern text;
BEGIN
    IF @extschema@.spind_can_reference(dep, ref) THEN
        RETURN NULL;
    ELSIF ref.type_class = 'integer' THEN
        RETURN format('CASE WHEN %1$s ~ %2$L THEN %1$s::numeric BETWEEN %3$s ELSE false END',
                      spelled, E'^\\s*[-+]?0*[0-9]{1,19}\\s*$',
                      CASE ref.type WHEN 'int2'::regtype THEN '-32768 AND 32767'
                                    WHEN 'int4'::regtype THEN '-2147483648 AND 2147483647'
                                    WHEN 'oid'::regtype THEN '0 AND 4294967295'
                                    ELSE '-9223372036854775808 AND 9223372036854775807' END);
    ELSIF @extschema@.spind_is_enum(ref) THEN
        RETURN format('%s = ANY (%L::text[])', spelled,
                      ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = ref.type));
    ELSIF @extschema@.spind_is_number(ref) THEN
        pattern := E'^\\s*([-+]?(([0-9]+\\.?[0-9]*|\\.[0-9]+)(e[-+]?[0-9]{1,2})?|inf|infinity)|nan)\\s*$';
    ELSIF ref.type_class = 'uuid' THEN
        pattern := E'^(([0-9a-f]{4}-?){7}[0-9a-f]{4}|\\{([0-9a-f]{4}-?){7}[0-9a-f]{4}\\})$';
    END IF;
    RETURN spelled || ' ~* ' || quote_literal(pattern);
END $$;
COMMENT ON FUNCTION spind_is_castable(spind_column, text, spind_column) IS
    'internal: true for a value that survives the change to the parent''s type; NULL if all do';
