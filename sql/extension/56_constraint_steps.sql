
-- The steps of a plan that add the constraint and validate it.

CREATE FUNCTION spind_validate_step(r spind_relationship, rel oid, name text, warning text)
RETURNS spind_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (format('ALTER TABLE %s VALIDATE CONSTRAINT %I', spind_quoted_name(rel), name),
        spind_lock('SHARE UPDATE EXCLUSIVE', rel) || ', ' || spind_lock('ROW SHARE', (r).ref_relid),
        concat('Checks the existing rows while reads and writes go on.', warning))::spind_step;
COMMENT ON FUNCTION spind_validate_step(spind_relationship, oid, text, text) IS
    'internal: the step that validates a constraint';

CREATE FUNCTION spind_orphans_warning(r spind_relationship) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT format(' Fails while a row has no parent, and the last count found %s: see spind_orphans(%s%s) '
                      'and spind_fix_sql(%2$s, ...).', in_the_way, (r).id,
                      CASE WHEN (spind_look_up((r).id)).condition IS NOT NULL THEN ', all_rows => true' END)
        FROM spind_evidence_for(r) e,
             LATERAL (SELECT e.orphan_rows + CASE WHEN spind_columns_to_null(r) IS NULL
                                                  THEN e.placeholder_rows ELSE 0 END) AS counted (in_the_way)
        WHERE in_the_way > 0);
COMMENT ON FUNCTION spind_orphans_warning(spind_relationship) IS
    'internal: says that rows which the plan does not repair are in the way, or NULL';

CREATE FUNCTION spind_definition(k spind_foreign_keys) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN regexp_replace(pg_get_constraintdef((k).constraint_id), ' NOT VALID$', '');
COMMENT ON FUNCTION spind_definition(spind_foreign_keys) IS 'internal: a foreign key, as SQL';

-- An action such as CASCADE is never guessed, but is kept if every partition has it already.
CREATE FUNCTION spind_wanted_definition(r spind_relationship) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN coalesce(
    (WITH leaf AS (SELECT oid FROM spind_partition_tree((r).dep_relid) WHERE relkind = 'r')
     SELECT spind_definition(k) FROM spind_partition_constraints(r) k JOIN leaf ON leaf.oid = k.dep_relid
     GROUP BY 1 HAVING count(DISTINCT k.dep_relid) = (SELECT count(*) FROM leaf) ORDER BY 1 LIMIT 1),
    format('FOREIGN KEY (%s) REFERENCES %s(%s)',
           spind_quoted_list(spind_column_names((r).dep_relid, (r).dep_attnums)),
           spind_quoted_name((r).ref_relid),
           spind_quoted_list(spind_column_names((r).ref_relid, (r).ref_attnums))));
COMMENT ON FUNCTION spind_wanted_definition(spind_relationship) IS
    'internal: the foreign key to add, spelled as pg_get_constraintdef would';

-- Before PostgreSQL 18 a partitioned table refuses NOT VALID.  Each leaf then gets a constraint of
-- its own, and the one on the root adopts them without a scan if their definitions are the same.
CREATE FUNCTION spind_constraint_steps(r spind_relationship) RETURNS spind_step[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    columns text[] := @extschema@.spind_column_names(r.dep_relid, r.dep_attnums);
    declared @extschema@.spind_foreign_keys := @extschema@.spind_constraint_for(r);
    by_leaf boolean := (SELECT relkind = 'p' FROM pg_class WHERE oid = r.dep_relid)
                       AND current_setting('server_version_num')::integer < 180000;
    warning text := @extschema@.spind_orphans_warning(r);
    definition text := @extschema@.spind_wanted_definition(r);
    target record;
    additions @extschema@.spind_step[] := '{}';
    validations @extschema@.spind_step[] := '{}';
BEGIN
    IF declared.name IS NOT NULL THEN
        RETURN ARRAY[@extschema@.spind_validate_step(r, r.dep_relid, declared.name, warning)];
    END IF;

    FOR target IN
        SELECT DISTINCT ON (part.oid) part.oid AS rel, k.name, k.is_valid
        FROM @extschema@.spind_partition_tree(r.dep_relid) part
        LEFT JOIN @extschema@.spind_partition_constraints(r) k
               ON k.dep_relid = part.oid AND @extschema@.spind_definition(k) = definition
        WHERE CASE WHEN by_leaf THEN part.relkind = 'r' ELSE part.oid = r.dep_relid END
        ORDER BY part.oid, k.is_valid DESC
    LOOP
        CONTINUE WHEN target.is_valid;
        IF target.name IS NULL THEN
            target.name := @extschema@.spind_new_name(target.rel, columns, 'fkey');
            additions := additions || (
                format('ALTER TABLE %s ADD CONSTRAINT %I %s NOT VALID',
                       @extschema@.spind_quoted_name(target.rel), target.name, definition),
                concat_ws(' and ', @extschema@.spind_lock('SHARE ROW EXCLUSIVE', target.rel),
                          (SELECT quote_ident(relname) FROM pg_class
                           WHERE oid = r.ref_relid AND oid <> target.rel)),
                concat('Reads no rows. From here on, new and changed rows need a parent.',
                       CASE WHEN @extschema@.spind_has_heirs(target.rel)
                            THEN ' Inheritance children are not covered.' END))::@extschema@.spind_step;
        END IF;
        validations := validations || @extschema@.spind_validate_step(r, target.rel, target.name, warning);
    END LOOP;
    IF NOT by_leaf THEN
        RETURN additions || validations;
    END IF;

    RETURN additions || validations || ARRAY[
        ($sql$SET statement_timeout = '15s'$sql$, 'none',
         'If a step above failed, the next one would scan that partition under its locks.'),
        (format('ALTER TABLE %s ADD CONSTRAINT %I %s', @extschema@.spind_quoted_name(r.dep_relid),
                @extschema@.spind_new_name(r.dep_relid, columns, 'fkey'), definition),
         @extschema@.spind_lock('SHARE ROW EXCLUSIVE', r.dep_relid) || ', '
             || @extschema@.spind_lock('ACCESS EXCLUSIVE', r.ref_relid),
         'Reads no rows. Adopts the valid constraints of the partitions, and covers future ones.'),
        ('RESET statement_timeout', 'none', 'Restores the setting.')]::@extschema@.spind_step[];
END $$;
COMMENT ON FUNCTION spind_constraint_steps(spind_relationship) IS
    'internal: the steps that add and validate the constraint';
