
-- Conditions, spelled in SQL.

-- With an alias the text is to be run, and follows the rules of the other predicates.  Without, it
-- is what a person would write.
CREATE FUNCTION spind_condition_sql(rel oid, condition spind_condition, alias text DEFAULT '')
RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col @extschema@.spind_column := @extschema@.spind_describe_column(rel, condition.attnum);
    source text := concat(nullif(alias, '') || '.', quote_ident(coalesce(
        (@extschema@.spind_column_names(rel, ARRAY[condition.attnum]))[1], '?dropped?column?')));
    is_negated boolean := condition.kind = 'live_unless';
    literal text := quote_literal(condition.value);
BEGIN
    IF condition.kind = 'live_if_null' THEN
        RETURN source || CASE col.type_class WHEN 'printed' THEN ' IS NOT DISTINCT FROM NULL'
                                             ELSE ' IS NULL' END;
    ELSIF col.type = 'boolean'::regtype AND condition.value IN ('0', '1') THEN
        RETURN concat(source, ' IS ', CASE WHEN is_negated THEN 'NOT ' END,
                      CASE condition.value WHEN '1' THEN 'TRUE' ELSE 'FALSE' END);
    ELSIF col.type_class = 'integer' AND condition.value ~ '^-?[0-9]+$' THEN
        literal := condition.value;
        source := CASE alias WHEN '' THEN source ELSE @extschema@.spind_operand(col, source) END;
    ELSIF alias <> '' THEN
        source := @extschema@.spind_as_text(col, source);
    END IF;
    RETURN format('%s %s %s', source, CASE WHEN is_negated THEN 'IS DISTINCT FROM' ELSE '=' END, literal);
END $$;
COMMENT ON FUNCTION spind_condition_sql(oid, spind_condition, text) IS
    'internal: a condition as a predicate, with the current name of its column';

CREATE FUNCTION spind_condition_sql(r spind_relationship) RETURNS text
LANGUAGE sql STABLE
RETURN spind_condition_sql((r).dep_relid, (r).condition);
COMMENT ON FUNCTION spind_condition_sql(spind_relationship) IS
    'internal: the condition of a relationship as it is shown, or NULL';

CREATE FUNCTION spind_on_all_rows(INOUT r spind_relationship)
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT @extschema@.spind_is_polymorphic(r.condition) THEN
        r.condition := NULL;
    END IF;
END $$;
COMMENT ON FUNCTION spind_on_all_rows(spind_relationship) IS
    'internal: a relationship as a constraint would see it, soft-deleted rows included';
