
-- The steps of a plan that prepare the dependent columns.

CREATE FUNCTION spind_column_default(rel oid, column_name text) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
        WHERE adrelid = rel AND ARRAY[adnum] = spind_column_numbers(rel, ARRAY[column_name]));
COMMENT ON FUNCTION spind_column_default(oid, text) IS 'internal: the default of a column, as SQL';

CREATE FUNCTION spind_placeholder_steps(r spind_relationship) RETURNS spind_step[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target_rows text := @extschema@.spind_is_violation(r) || ' AND ' || @extschema@.spind_is_placeholder(r);
    nulled text[] := @extschema@.spind_columns_to_null(r);
    old_default text := @extschema@.spind_column_default(r.dep_relid, nulled[1]);
    steps @extschema@.spind_step[];
BEGIN
    IF target_rows IS NULL OR nulled IS NULL OR (@extschema@.spind_evidence_for(r)).placeholder_rows = 0
       OR @extschema@.spind_cascading_key(r.dep_relid, nulled) IS NOT NULL
       OR @extschema@.spind_has_heirs(r.ref_relid) THEN
        RETURN '{}';
    END IF;
    PERFORM FROM @extschema@.spind_read_live(r, format('SELECT true FROM %s AS dep WHERE %s LIMIT 1',
        @extschema@.spind_scan_target(r.dep_relid), target_rows)) AS any_left (found boolean);
    IF NOT FOUND THEN
        RETURN '{}';
    END IF;

    steps := @extschema@.spind_set_null_steps(r, target_rows,
        'Turns the placeholders into nulls. Writers must change first: '
        'once the constraint exists, it rejects every new placeholder.');
    -- The default goes just before the batches: after NOT NULL has, so that inserts keep working.
    IF btrim(split_part(old_default, '::', 1), '()''') = ANY (@extschema@.spind_placeholders()) THEN
        steps := steps[:cardinality(steps) - 2]
            || (format('ALTER TABLE %s ALTER COLUMN %I DROP DEFAULT',
                       @extschema@.spind_quoted_name(r.dep_relid), nulled[1]),
                @extschema@.spind_lock('ACCESS EXCLUSIVE', r.dep_relid),
                format('Reads no rows. The default, %s, is a placeholder.', old_default)
               )::@extschema@.spind_step
            || steps[cardinality(steps) - 1:];
    END IF;
    RETURN steps;
END $$;
COMMENT ON FUNCTION spind_placeholder_steps(spind_relationship) IS
    'internal: the steps that turn placeholders into nulls, if the run saw any and any are left';

CREATE FUNCTION spind_uncastable_values(r spind_relationship, dep spind_column, ref spind_column)
RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT string_agg(quote_literal(left(value, 40)), ', ')
        FROM format('dep.%I', (dep).name) AS source, spind_is_castable(dep, source, ref) AS castable,
             spind_read_live(r, format(
                 'SELECT DISTINCT %s COLLATE "default" FROM %s AS dep WHERE %s IS NOT NULL AND NOT (%s) '
                 'ORDER BY 1 LIMIT 5', spind_as_text(dep, source), spind_scan_target((r).dep_relid), source,
                 concat_ws(' OR ', coalesce(castable, 'true'),
                           CASE WHEN spind_columns_to_null(r) IS NOT NULL THEN spind_is_placeholder(r) END)))
                 AS sample (value text));
COMMENT ON FUNCTION spind_uncastable_values(spind_relationship, spind_column, spind_column) IS
    'internal: a few of the values that would stop a change of type';

-- The server refuses to change the type of a column that a view, policy, trigger, function or
-- generated column uses.  It parses a check or an index's expressions again, which may fail or
-- change their meaning.  An index that only has the column as a key is rebuilt.
CREATE FUNCTION spind_column_users(rel oid, column_number smallint) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT string_agg(description, ', ' ORDER BY description COLLATE "C") FROM (
    SELECT regexp_replace(pg_describe_object(classid, objid, 0), '^rule _RETURN on ', '')
    FROM pg_depend
    WHERE refclassid = 'pg_class'::regclass AND refobjid = rel AND refobjsubid = column_number
      AND (classid = ANY ('{pg_rewrite,pg_policy,pg_trigger,pg_proc}'::regclass[])
           OR (classid, objid) IN (
               SELECT 'pg_constraint'::regclass, constraint_id FROM spind_foreign_keys
               UNION ALL
               SELECT 'pg_constraint'::regclass, oid FROM pg_constraint WHERE conrelid = rel AND contype = 'c'
               UNION ALL
               SELECT 'pg_class'::regclass, indexrelid FROM pg_index
               WHERE indrelid = rel AND concat(indexprs, indpred) ~ format(':varattno %s ', column_number)))
    UNION
    SELECT 'generated ' || pg_describe_object(refclassid, rel, adnum)
    FROM pg_depend JOIN pg_attrdef ON classid = 'pg_attrdef'::regclass AND objid = pg_attrdef.oid
    WHERE refclassid = 'pg_class'::regclass AND refobjid = rel AND refobjsubid = column_number
      AND adrelid = rel AND adnum <> column_number) AS used (description));
COMMENT ON FUNCTION spind_column_users(oid, smallint) IS
    'internal: the objects that stand in the way of a change of type, or NULL';

-- The old default is kept where the server can convert it: between numbers, and to a string.
CREATE FUNCTION spind_type_steps(r spind_relationship) RETURNS spind_step[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN ARRAY(
    SELECT (format('ALTER TABLE %s %sALTER COLUMN %I TYPE %s%s USING %s',
                   spind_quoted_name((r).dep_relid),
                   CASE WHEN lost_default IS NOT NULL
                        THEN format('ALTER COLUMN %I DROP DEFAULT, ', (dep).name) END,
                   (dep).name, format_type((ref).type, -1),
                   CASE WHEN (ref).collation_id NOT IN (0, typcollation)
                        THEN ' COLLATE ' || (ref).collation_id::regcollation::text END,
                   spind_converted(dep, quote_ident((dep).name), ref)),
            spind_lock('ACCESS EXCLUSIVE', (r).dep_relid),
            concat('Rewrites the table and its indexes, and blocks reads and writes until it is done.',
                   ' Fails until values such as these are repaired: '
                       || spind_uncastable_values(r, dep, ref) || '.',
                   ' Drop these first, and create them again afterwards: ' || users || '.',
                   ' The default, ' || lost_default || ', is dropped.'))::spind_step
    FROM (SELECT * FROM spind_column_pairs(r) WHERE NOT spind_can_reference(dep, ref) OFFSET 0) AS pair
    JOIN pg_type ON oid = (ref).type,
    LATERAL (SELECT CASE WHEN typcategory <> 'S' AND NOT (spind_is_number(dep) AND spind_is_number(ref))
                         THEN spind_column_default((r).dep_relid, (dep).name) END) AS old (lost_default),
    spind_column_users((r).dep_relid, (r).dep_attnums[place]) AS users
    ORDER BY place);
COMMENT ON FUNCTION spind_type_steps(spind_relationship) IS
    'internal: the steps that give dependent columns their parents'' types';
