
-- Scripts that repair the rows in a constraint's way.

-- One null is enough to release a row from a foreign key.  A column that has its parent's name is
-- likely shared with other keys, as a tenant's id is, so it is the last choice.
CREATE FUNCTION spind_columns_to_null(r spind_relationship) RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (
    WITH allowed AS (
        SELECT array_agg((dep).name ORDER BY (dep).name = (ref).name, (dep).not_null, place DESC) AS names
        FROM spind_column_pairs(r)
        JOIN pg_attribute a ON a.attrelid = (r).dep_relid AND a.attname = (dep).name
        WHERE a.attgenerated = ''
          AND NOT ((r).dep_relid = (r).ref_relid AND a.attnum = ANY ((r).ref_attnums))
          AND NOT (SELECT typnotnull FROM pg_type WHERE oid = a.atttypid)
          AND NOT (a.attnotnull AND spind_is_fixed_column(a.attrelid, a.attname))
          AND NOT EXISTS (SELECT FROM pg_index i
                          WHERE i.indrelid = a.attrelid AND (i.indisprimary OR i.indisreplident)
                            AND a.attnum = ANY (spind_key_columns(i))))
    SELECT CASE WHEN NOT EXISTS (SELECT FROM pg_constraint
                                 WHERE oid = (spind_constraint_for(r)).constraint_id AND confmatchtype = 'f')
                THEN names[1:1]
                WHEN cardinality(names) = cardinality((r).dep_attnums) THEN names END
    FROM allowed);
COMMENT ON FUNCTION spind_columns_to_null(spind_relationship) IS
    'internal: the columns to set to null in a row with no parent; NULL if that cannot be done';

-- A cascade would change rows of other tables, which the script does not save.
CREATE FUNCTION spind_cascading_key(rel oid, updated_columns text[]) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT format('%I of %s', c.conname, c.conrelid::regclass)
        FROM spind_partition_tree(rel) part JOIN pg_constraint c ON c.confrelid = part.oid
        WHERE CASE WHEN updated_columns IS NULL THEN c.confdeltype IN ('c', 'n', 'd')
                   ELSE c.confupdtype IN ('c', 'n', 'd')
                        AND spind_column_names(part.oid, c.confkey) && updated_columns END
        ORDER BY c.oid LIMIT 1);
COMMENT ON FUNCTION spind_cascading_key(oid, text[]) IS
    'internal: a foreign key that reacts to an update of these columns or, given NULL, to a delete';

CREATE FUNCTION spind_set_null_steps(r spind_relationship, target_rows text, note text)
RETURNS spind_step[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN ARRAY(
    SELECT (format('ALTER TABLE %s ALTER COLUMN %I DROP NOT NULL', spind_quoted_name(attrelid), attname),
            spind_lock('ACCESS EXCLUSIVE', attrelid),
            'Reads no rows. Programs that read this column must first be ready for nulls.')::spind_step
    FROM unnest(spind_columns_to_null(r)) name
    JOIN pg_attribute ON attrelid = (r).dep_relid AND attname = name AND attnotnull)
    || spind_batch_steps(r, (r).dep_relid, target_rows, format($sql$WITH saved AS (
            INSERT INTO %1$s
            SELECT dep.* FROM %2$s AS dep
            WHERE %3$s)
        UPDATE %2$s AS dep SET %4$s
        WHERE %3$s$sql$,
        spind_saved_table(r, (r).dep_relid), spind_scan_target((r).dep_relid),
        spind_is_in_batch(target_rows),
        (SELECT string_agg(format('%I = NULL', name), ', ') FROM unnest(spind_columns_to_null(r)) name)),
        note);
COMMENT ON FUNCTION spind_set_null_steps(spind_relationship, text, text) IS
    'internal: the steps that release some dependent rows from a relationship';

CREATE FUNCTION spind_delete_steps(r spind_relationship) RETURNS spind_step[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN spind_batch_steps(r, (r).dep_relid, spind_is_orphan(r), format($sql$WITH deleted AS (
            DELETE FROM %s AS dep
            WHERE %s
            RETURNING dep.*)
        INSERT INTO %s SELECT * FROM deleted$sql$,
        spind_scan_target((r).dep_relid), spind_is_in_batch(spind_is_orphan(r)),
        spind_saved_table(r, (r).dep_relid)),
    concat('Deletes the orphans, near misses included. Rows with a placeholder stay.',
           CASE WHEN (r).dep_relid = (r).ref_relid
                THEN ' The table references itself, so their descendants go too.' END),
    until_none => (r).dep_relid = (r).ref_relid);
COMMENT ON FUNCTION spind_delete_steps(spind_relationship) IS
    'internal: the steps that delete the orphans';

CREATE FUNCTION spind_sequence_steps(rel oid, columns text[]) RETURNS spind_step[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN ARRAY(
    SELECT (format('SELECT pg_catalog.setval(%1$L, pg_catalog.max(%2$I)::bigint) FROM %3$s '
                   'HAVING pg_catalog.max(%2$I) >= (SELECT last_value FROM %1$s)',
                   counter, name, spind_quoted_name(rel)),
            spind_lock('ACCESS SHARE', rel),
            'Moves the sequence past the new keys, which it would otherwise give out again.')::spind_step
    FROM unnest(columns) name, pg_get_serial_sequence(spind_quoted_name(rel), name) counter
    JOIN pg_sequence ON seqrelid = counter::regclass AND seqincrement > 0);
COMMENT ON FUNCTION spind_sequence_steps(oid, text[]) IS
    'internal: the steps that keep the sequences of these columns ahead of their values';

CREATE FUNCTION spind_insert_parent_steps(r spind_relationship) RETURNS spind_step[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ref_name text := @extschema@.spind_quoted_name(r.ref_relid);
    ref_columns text[] := @extschema@.spind_column_names(r.ref_relid, r.ref_attnums);
    target_rows text := CASE WHEN @extschema@.spind_columns_to_null(r) IS NULL
                             THEN @extschema@.spind_is_violation(r)
                             ELSE @extschema@.spind_is_orphan(r) END;
    required text[];
    piece record;
BEGIN
    SELECT array_agg(attname::text ORDER BY attnum) INTO required
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
    WHERE attrelid = r.ref_relid AND attnum > 0 AND attnum <> ALL (r.ref_attnums)
      AND (attnotnull OR typnotnull) AND NOT atthasdef AND typdefaultbin IS NULL AND attidentity = '';
    IF required IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('cannot make up rows for %s', ref_name),
            DETAIL = format('These columns are NOT NULL and have no default: %s.',
                            @extschema@.spind_quoted_list(required)),
            HINT = 'Give them defaults, or use another strategy.';
    END IF;

    SELECT string_agg(format('%s AS v%s', @extschema@.spind_converted(dep, source, ref), place),
                      ', ' ORDER BY place) AS converted,
           string_agg(@extschema@.spind_equal(ref, format('wanted.v%s', place),
                                              ref, format('ref.%I', (ref).name)), ' AND ') AS is_present,
           string_agg(@extschema@.spind_is_castable(dep, source, ref), ' AND ') AS is_castable,
           bool_and(@extschema@.spind_can_reference(dep, ref)) AS has_same_types
    INTO piece
    FROM @extschema@.spind_column_pairs(r), format('dep.%I', (dep).name) AS source;
    target_rows := concat_ws(' AND ', target_rows, piece.is_castable);

    -- '042' has no parent as text, but its converted value may have one.  OFFSET 0 keeps that test,
    -- and its cast, away from the rows that will not cast.
    RETURN @extschema@.spind_batch_steps(r, r.ref_relid, target_rows, format($sql$WITH inserted AS (
            INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE
            SELECT * FROM (SELECT DISTINCT %s FROM %s AS dep
            WHERE %s OFFSET 0) AS wanted%s
            RETURNING *)
        INSERT INTO %s SELECT * FROM inserted$sql$,
        ref_name, @extschema@.spind_quoted_list(ref_columns), piece.converted,
        @extschema@.spind_scan_target(r.dep_relid), @extschema@.spind_is_in_batch(target_rows),
        CASE WHEN NOT piece.has_same_types THEN format(
            E'\n            WHERE NOT EXISTS (SELECT FROM %s AS ref WHERE %s)', ref_name, piece.is_present) END,
        @extschema@.spind_saved_table(r, r.ref_relid)),
        'Inserts a parent, with its defaults, for each missing value. Correct near misses first.')
        || @extschema@.spind_sequence_steps(r.ref_relid, ref_columns);
END $$;
COMMENT ON FUNCTION spind_insert_parent_steps(spind_relationship) IS
    'internal: the steps that insert the missing parents';

CREATE FUNCTION spind_fix_sql(id bigint, strategy text)
RETURNS TABLE (step integer, sql text, lock text, note text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    r @extschema@.spind_relationship := @extschema@.spind_on_all_rows(@extschema@.spind_look_up(id));
    chosen text := translate(lower(btrim(strategy)), ' -', '__');
    nulled text[] := @extschema@.spind_columns_to_null(r);
    changed oid := CASE chosen WHEN 'insert_parent' THEN r.ref_relid ELSE r.dep_relid END;
    cascading text := @extschema@.spind_cascading_key(r.dep_relid,
                                                      CASE chosen WHEN 'set_null' THEN nulled END);
    refusal text;
BEGIN
    IF chosen IS NULL OR chosen NOT IN ('set_null', 'delete', 'insert_parent') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid strategy %L', strategy),
            HINT = 'Valid strategies are set_null, delete and insert_parent.';
    END IF;
    refusal := CASE
        WHEN r.subpath IS NOT NULL
            THEN 'The values lie inside a column, and the scripts repair whole columns.'
        WHEN EXISTS (SELECT FROM unnest(ARRAY[r.dep_relid, changed]) rel,
                                 @extschema@.spind_partition_tree(rel)
                     WHERE relkind NOT IN ('r', 'p'))
            THEN 'Only ordinary tables can be repaired.'
        WHEN @extschema@.spind_has_heirs(r.ref_relid)
            THEN 'The parent has inheritance children, which may hold the rows that seem to be missing.'
        WHEN @extschema@.spind_type_mismatch(r) IS NOT NULL
            THEN 'The types of the columns can no longer be compared.'
        WHEN chosen = 'set_null' AND nulled IS NULL
            THEN 'The columns cannot be null: they are generated, or belong to a key of their table.'
        WHEN chosen <> 'insert_parent' AND cascading IS NOT NULL
            THEN format('Constraint %s would change other rows, which the script cannot save.', cascading)
        END;
    IF refusal IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('strategy %s cannot be used for suggestion %s', chosen, id), DETAIL = refusal;
    END IF;

    RETURN QUERY SELECT * FROM @extschema@.spind_script(CASE chosen
        WHEN 'delete' THEN @extschema@.spind_delete_steps(r)
        WHEN 'insert_parent' THEN @extschema@.spind_insert_parent_steps(r)
        ELSE @extschema@.spind_set_null_steps(r, @extschema@.spind_is_violation(r),
                 'Sets the reference to null in every row with no parent, near misses included.') END);
END $$;
COMMENT ON FUNCTION spind_fix_sql(bigint, text) IS
    'a script that repairs the orphans by set_null, delete or insert_parent, and saves what it changes';
