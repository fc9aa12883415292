
-- The plan that leads to a valid foreign key.  Each part looks at the catalog and returns only
-- what is still to be done.

CREATE FUNCTION spind_ddl(id bigint) RETURNS TABLE (step integer, sql text, lock text, note text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    r @extschema@.spind_relationship := @extschema@.spind_look_up(id);
    dep_columns text[] := @extschema@.spind_column_names(r.dep_relid, r.dep_attnums);
    declared @extschema@.spind_foreign_keys := @extschema@.spind_constraint_for(r);
    obstacle text := @extschema@.spind_obstacle(r);
    steps @extschema@.spind_step[] := '{}';
BEGIN
    IF obstacle IS NOT NULL AND (declared.name IS NULL OR @extschema@.spind_is_polymorphic(r.condition)) THEN
        RETURN QUERY VALUES (1,
            format('SELECT count(*) AS orphan_rows FROM %s AS dep WHERE %s;',
                   @extschema@.spind_dependent_rows(r), @extschema@.spind_is_orphan(r)),
            'ACCESS SHARE on both tables',
            format('No constraint can enforce this relationship: %s. This query checks it.', obstacle));
        RETURN;
    END IF;

    r := @extschema@.spind_on_all_rows(r);
    IF declared.is_valid IS NOT TRUE THEN
        steps := @extschema@.spind_placeholder_steps(r);
    END IF;
    IF declared.name IS NULL THEN
        steps := steps || @extschema@.spind_type_steps(r);
    END IF;
    IF NOT @extschema@.spind_has_key(r.ref_relid, r.ref_attnums) THEN
        steps := steps || @extschema@.spind_index_steps(r.ref_relid,
            @extschema@.spind_column_names(r.ref_relid,
                                           @extschema@.spind_in_table_order(r.ref_attnums, r.ref_attnums)),
            true, 'A foreign key needs a unique index on its parent. Fails if there are duplicates.');
    END IF;
    -- Once the constraint is valid, only a build that failed on the way is still to be done.
    IF NOT @extschema@.spind_has_lookup_index(r.dep_relid, r.dep_attnums)
       AND (declared.is_valid IS NOT TRUE
            OR EXISTS (SELECT FROM @extschema@.spind_plain_indexes(r.dep_relid, dep_columns, false))) THEN
        steps := steps || @extschema@.spind_index_steps(r.dep_relid, dep_columns, false,
            'Without an index, each delete from the parent scans this table.');
    END IF;
    IF declared.is_valid IS NOT TRUE THEN
        steps := steps || @extschema@.spind_constraint_steps(r);
    END IF;
    RETURN QUERY SELECT * FROM @extschema@.spind_script(steps);
END $$;
COMMENT ON FUNCTION spind_ddl(bigint) IS
    'the statements still needed for a valid foreign key; run them in order with autocommit on';
