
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

-- One scan finds the rows.  Each batch checks its rows again, since one may have been changed or
-- given a parent meanwhile.  In statement, %1$s is the saved table and %2$s selects the batch.
CREATE FUNCTION spind_batch_steps(r spind_relationship, changed oid, target_rows text,
                                  statement text, note text, until_none boolean DEFAULT false)
RETURNS spind_step[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    batch_rows CONSTANT integer := 5000;
    saved text;
    copies integer := 0;
    settings text;
    body text;
    tag text := '$fix$';
BEGIN
    LOOP
        copies := copies + 1;
        SELECT @extschema@.spind_name_beside(changed, @extschema@.spind_fit_name(
                   format('spind_saved_%s_%s_%s', r.id, copies, relname), '')) INTO saved
        FROM pg_class WHERE oid = changed;
        EXIT WHEN to_regclass(saved) IS NULL;
    END LOOP;

    -- A policy that hid parents, or floats that printed short, would make false orphans.
    settings := concat(
        (SELECT E'SET LOCAL row_security = off;\n' FROM pg_class
         WHERE oid IN (r.dep_relid, r.ref_relid) AND relrowsecurity LIMIT 1),
        (SELECT E'SET LOCAL extra_float_digits = 1;\n' FROM @extschema@.spind_column_pairs(r)
         WHERE ARRAY[(dep).type_class, (ref).type_class] && '{float,printed}' LIMIT 1));

    body := format($body$    %5$sFOR batch IN
        SELECT part, pg_catalog.array_agg(tid) AS tids
        FROM (SELECT dep.tableoid AS part, dep.ctid AS tid, row_number() OVER () AS n
              FROM %1$s AS dep
              WHERE %2$s) AS target
        GROUP BY part, (n - 1) / %3$s
    LOOP
        %6$s%4$s;%7$s
        COMMIT;
    END LOOP;$body$,
        @extschema@.spind_scan_target(r.dep_relid), target_rows, batch_rows,
        format(statement, saved,
               E'dep.tableoid = batch.part AND dep.ctid = ANY (batch.tids)\n              AND ' || target_rows),
        replace(settings, E'\n', E'\n    '), replace(settings, E'\n', E'\n        '),
        CASE WHEN until_none THEN E'\n        again := again OR FOUND;' END);
    IF until_none THEN
        body := format(E'WHILE again LOOP\n    again := false;\n%s\nEND LOOP;', body);
    END IF;
    WHILE strpos(body, tag) > 0 LOOP
        tag := left(tag, -1) || 'x$';
    END LOOP;

    RETURN ARRAY[
        (format('CREATE TABLE %s AS TABLE %s WITH NO DATA', saved, @extschema@.spind_quoted_name(changed)),
         @extschema@.spind_lock('ACCESS SHARE', changed),
         'Keeps a copy of each row that the next step touches. Drop it when you are satisfied.'),
        (format(E'DO %s\n#variable_conflict use_column\nDECLARE\n    batch record;\n%sBEGIN\n%s\nEND %1$s', tag,
                CASE WHEN until_none THEN E'    again boolean := true;\n' END, body),
         @extschema@.spind_lock('ROW EXCLUSIVE', changed),
         format('%s Commits every %s rows; safe to stop and run again.', note, batch_rows))
    ]::@extschema@.spind_step[];
END $$;
COMMENT ON FUNCTION spind_batch_steps(spind_relationship, oid, text, text, text, boolean) IS
    'internal: creates a table for saved rows, then runs a statement on batches of dependent rows';

CREATE FUNCTION spind_set_null_steps(r spind_relationship, target_rows text, note text)
RETURNS spind_step[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    columns text[] := @extschema@.spind_columns_to_null(r);
    dep text := replace(@extschema@.spind_scan_target(r.dep_relid), '%', '%%');
    assignments text := (SELECT string_agg(format('%I = NULL', name), ', ') FROM unnest(columns) name);
BEGIN
    RETURN ARRAY(
        SELECT (format('ALTER TABLE %s ALTER COLUMN %I DROP NOT NULL',
                       @extschema@.spind_quoted_name(r.dep_relid), attname),
                @extschema@.spind_lock('ACCESS EXCLUSIVE', r.dep_relid),
                'Reads no rows. Programs that read this column must first be ready for nulls.'
               )::@extschema@.spind_step
        FROM pg_attribute WHERE attrelid = r.dep_relid AND attname = ANY (columns) AND attnotnull)
    || @extschema@.spind_batch_steps(r, r.dep_relid, target_rows, format($q$WITH saved AS (
            INSERT INTO %%1$s
            SELECT dep.* FROM %1$s AS dep
            WHERE %%2$s)
        UPDATE %1$s AS dep SET %2$s
        WHERE %%2$s$q$, dep, replace(assignments, '%', '%%')), note);
END $$;
COMMENT ON FUNCTION spind_set_null_steps(spind_relationship, text, text) IS
    'internal: the steps that release some dependent rows from a relationship';

CREATE FUNCTION spind_delete_steps(r spind_relationship) RETURNS spind_step[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN spind_batch_steps(r, (r).dep_relid, spind_is_orphan(r),
    format($q$WITH deleted AS (
            DELETE FROM %s AS dep
            WHERE %%2$s
            RETURNING dep.*)
        INSERT INTO %%1$s SELECT * FROM deleted$q$, replace(spind_scan_target((r).dep_relid), '%', '%%')),
    concat('Deletes the orphans, near misses included. Rows with a placeholder stay.',
           CASE WHEN (r).dep_relid = (r).ref_relid
                THEN ' The table references itself, so their descendants go too.' END),
    until_none => (r).dep_relid = (r).ref_relid);
COMMENT ON FUNCTION spind_delete_steps(spind_relationship) IS
    'internal: the steps that delete the orphans';

CREATE FUNCTION spind_insert_parent_steps(r spind_relationship) RETURNS spind_step[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ref_name text := @extschema@.spind_quoted_name(r.ref_relid);
    ref_columns text[] := @extschema@.spind_column_names(r.ref_relid, r.ref_attnums);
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

    -- '042' has no parent as text, but its converted value may have one.
    SELECT string_agg(format('%s AS v%s', @extschema@.spind_converted(dep, source, ref), place),
                      ', ' ORDER BY place) AS converted,
           string_agg(@extschema@.spind_equal(ref, format('wanted.v%s', place),
                                              ref, format('ref.%I', (ref).name)), ' AND ')
               FILTER (WHERE is_converted) AS present,
           string_agg(@extschema@.spind_is_castable(dep, source, ref), ' AND ') AS castable
    INTO piece
    FROM @extschema@.spind_column_pairs(r), format('dep.%I', (dep).name) AS source,
         (SELECT NOT bool_and(@extschema@.spind_can_reference(dep, ref))
          FROM @extschema@.spind_column_pairs(r)) AS types (is_converted);

    RETURN @extschema@.spind_batch_steps(r, r.ref_relid,
        concat(CASE WHEN @extschema@.spind_columns_to_null(r) IS NULL
                    THEN @extschema@.spind_is_violation(r)
                    ELSE @extschema@.spind_is_orphan(r) END, ' AND ' || piece.castable),
        format($q$WITH inserted AS (
            INSERT INTO %s OVERRIDING SYSTEM VALUE
            SELECT * FROM (SELECT DISTINCT %s AS dep
            WHERE %%2$s) AS wanted%s
            RETURNING *)
        INSERT INTO %%1$s SELECT * FROM inserted$q$, VARIADIC ARRAY(
            SELECT replace(fragment, '%', '%%') FROM unnest(ARRAY[
                format('%s (%s)', ref_name, @extschema@.spind_quoted_list(ref_columns)),
                format('%s FROM %s', piece.converted, @extschema@.spind_scan_target(r.dep_relid)),
                format(E'\n            WHERE NOT EXISTS (SELECT FROM %s AS ref WHERE ', ref_name)
                    || piece.present || ')']) fragment)),
        'Inserts a parent, with its defaults, for each missing value. Correct near misses first.')
    || ARRAY(
        SELECT (format('SELECT pg_catalog.setval(%1$L, pg_catalog.max(%2$I)::bigint) FROM %3$s '
                       'HAVING pg_catalog.max(%2$I) >= (SELECT last_value FROM %1$s)', counter, name, ref_name),
                @extschema@.spind_lock('ACCESS SHARE', r.ref_relid),
                'Moves the sequence past the new keys, which it would otherwise give out again.'
               )::@extschema@.spind_step
        FROM unnest(ref_columns) name, pg_get_serial_sequence(ref_name, name) counter
        JOIN pg_sequence ON seqrelid = counter::regclass AND seqincrement > 0);
END $$;
COMMENT ON FUNCTION spind_insert_parent_steps(spind_relationship) IS
    'internal: the steps that insert the missing parents';

CREATE FUNCTION spind_fix_sql(id bigint, strategy text)
RETURNS TABLE (step integer, sql text, lock text, note text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    r @extschema@.spind_relationship := @extschema@.spind_look_up(id);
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
