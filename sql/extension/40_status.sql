
-- Where a relationship stands, by the live catalog.

CREATE FUNCTION spind_constraint_for(r spind_relationship) RETURNS spind_foreign_keys
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    declared @extschema@.spind_foreign_keys;
BEGIN
    SELECT * INTO declared FROM @extschema@.spind_foreign_keys k
    WHERE (k.dep_relid, k.dep_attnums, k.ref_relid, k.ref_attnums)
          = (r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums) AND r.subpath IS NULL
    ORDER BY k.is_valid DESC, k.name LIMIT 1;
    RETURN declared;
END $$;
COMMENT ON FUNCTION spind_constraint_for(spind_relationship) IS
    'internal: the foreign key on exactly these columns, a valid one first';

-- A partition has its table's column names, but column numbers of its own.
CREATE FUNCTION spind_partition_constraints(r spind_relationship) RETURNS SETOF spind_foreign_keys
LANGUAGE plpgsql STABLE ROWS 5 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    names text[] := @extschema@.spind_column_names(r.dep_relid, r.dep_attnums);
    part oid;
    attnums smallint[];
BEGIN
    FOR part IN SELECT oid FROM @extschema@.spind_partition_tree(r.dep_relid) LOOP
        attnums := @extschema@.spind_column_numbers(part, names);
        RETURN QUERY
            SELECT * FROM @extschema@.spind_foreign_keys k
            WHERE k.dep_relid = part AND k.ref_relid = r.ref_relid
              AND k.dep_attnums = @extschema@.spind_in_table_order(attnums, attnums)
              AND k.ref_attnums = @extschema@.spind_in_table_order(r.ref_attnums, attnums);
    END LOOP;
END $$;
COMMENT ON FUNCTION spind_partition_constraints(spind_relationship) IS
    'internal: the foreign keys on these columns, of the dependent table and of its partitions';

-- The server records that a partitioned table depends internally on the columns of its key.
CREATE FUNCTION spind_is_fixed_column(rel oid, column_name text) RETURNS boolean
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN EXISTS (
    SELECT FROM spind_partition_tree(rel) part
    JOIN pg_attribute a ON a.attrelid = part.oid AND a.attname = column_name
    WHERE a.attgenerated <> '' OR a.attidentity <> '' OR (part.oid = rel AND a.attinhcount > 0)
       OR EXISTS (SELECT FROM pg_depend
                  WHERE classid = 'pg_class'::regclass AND objid = part.oid AND objsubid = a.attnum
                    AND refobjid = part.oid AND deptype = 'i'));
COMMENT ON FUNCTION spind_is_fixed_column(oid, text) IS
    'internal: whether a column is generated, inherited or in a partition key';

CREATE FUNCTION spind_obstacle(r spind_relationship) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    culprit record;
    persistence text := (SELECT relpersistence FROM pg_class WHERE oid = r.dep_relid)::text
                     || (SELECT relpersistence FROM pg_class WHERE oid = r.ref_relid)::text;
BEGIN
    IF r.subpath IS NOT NULL THEN
        RETURN 'the values lie inside a column, and a foreign key compares whole columns';
    END IF;
    IF @extschema@.spind_is_polymorphic(r.condition) THEN
        RETURN format('%I selects the parent, and a foreign key has the same one for every row',
                      (@extschema@.spind_describe_column(r.dep_relid, (r.condition).attnum)).name);
    END IF;

    SELECT part.relname INTO culprit
    FROM unnest(ARRAY[r.dep_relid, r.ref_relid]) rel, @extschema@.spind_partition_tree(rel) part
    WHERE part.relkind NOT IN ('r', 'p') OR part.relnamespace = 'pg_catalog'::regnamespace;
    IF FOUND THEN
        RETURN format('%I is not an ordinary table', culprit.relname);
    END IF;
    IF persistence NOT IN ('pp', 'up', 'uu', 'tt') THEN
        RETURN 'one of the tables is temporary or unlogged, and can lose rows that the other keeps';
    END IF;
    IF @extschema@.spind_has_heirs(r.ref_relid) THEN
        RETURN 'the parent has inheritance children, whose rows a foreign key does not see';
    END IF;

    SELECT (dep).name INTO culprit FROM @extschema@.spind_column_pairs(r)
    WHERE CASE WHEN NOT @extschema@.spind_can_reference(dep, ref) THEN
        @extschema@.spind_is_fixed_column(r.dep_relid, (dep).name)
        OR (r.dep_relid = r.ref_relid AND r.dep_attnums[place] = ANY (r.ref_attnums)) END;
    IF FOUND THEN
        RETURN format('%I needs another type, but is generated, inherited or part of a key '
                      'that forbids the change', culprit.name);
    END IF;

    IF NOT @extschema@.spind_has_key(r.ref_relid, r.ref_attnums) AND EXISTS (
        SELECT FROM @extschema@.spind_partition_tree(r.ref_relid) part
        JOIN pg_partitioned_table ON partrelid = part.oid
        WHERE NOT partattrs::smallint[] <@ @extschema@.spind_column_numbers(
            part.oid, @extschema@.spind_column_names(r.ref_relid, r.ref_attnums))) THEN
        RETURN 'the parent is partitioned by other columns, so these cannot have a unique index';
    END IF;
    RETURN coalesce(@extschema@.spind_type_mismatch(r), @extschema@.spind_citus_obstacle(r));
END $$;
COMMENT ON FUNCTION spind_obstacle(spind_relationship) IS
    'internal: why no foreign key can enforce a relationship, or NULL';

CREATE FUNCTION spind_status(r spind_relationship, is_clean boolean,
                             OUT status text, OUT reasons text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pending text := (SELECT min(name) FROM @extschema@.spind_partition_constraints(r)
                     WHERE NOT is_valid AND NOT @extschema@.spind_is_polymorphic(r.condition));
    obstacle text := @extschema@.spind_obstacle(r);
BEGIN
    IF pending IS NOT NULL THEN
        status := 'not_validated';
        reasons := ARRAY[format('constraint %I checks new rows, but was never validated', pending)];
        RETURN;
    END IF;
    IF obstacle IS NOT NULL THEN
        status := 'monitor_only';
        reasons := ARRAY['no constraint can enforce it: ' || obstacle];
        RETURN;
    END IF;

    reasons := ARRAY(
        SELECT format('%I must first change from %s to %s, which rewrites the table', (dep).name,
                      format_type((dep).type, NULL), format_type((ref).type, NULL))
        FROM @extschema@.spind_column_pairs(r) WHERE NOT @extschema@.spind_can_reference(dep, ref));
    IF NOT @extschema@.spind_has_key(r.ref_relid, r.ref_attnums) THEN
        reasons := reasons || format('the parent first needs a unique index on (%s)',
            @extschema@.spind_quoted_list(@extschema@.spind_column_names(r.ref_relid, r.ref_attnums)));
    END IF;
    status := CASE WHEN reasons <> '{}' THEN 'blocked'
                   WHEN is_clean AND r.condition IS NULL THEN 'ready'
                   ELSE 'needs_cleanup' END;
    IF r.condition IS NOT NULL THEN
        reasons := reasons || 'a constraint checks all rows, so the deleted ones need a repair too'::text;
    END IF;
END $$;
COMMENT ON FUNCTION spind_status(spind_relationship, boolean) IS
    'internal: the status of a relationship, and what the catalog adds to its reasons';

CREATE FUNCTION spind_why_settled(r spind_relationship) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    declared @extschema@.spind_foreign_keys := @extschema@.spind_constraint_for(r);
    decided @extschema@.spind_decision := @extschema@.spind_decision_on(r);
BEGIN
    IF r.condition IS NOT NULL
       AND @extschema@.spind_column_names(r.dep_relid, ARRAY[(r.condition).attnum]) IS NULL THEN
        RETURN 'the column of its condition has been dropped';
    END IF;
    IF declared.is_valid THEN
        RETURN format('constraint %I enforces it', declared.name);
    END IF;
    IF decided.decision = 'rejected' THEN
        RETURN concat(format('%I rejected it', decided.role_name), ': ' || decided.note);
    END IF;
    -- The plan of a soft-delete relationship adds a constraint on all rows.  That takes its place
    -- once a run or a check has given it an id.
    IF declared.name IS NOT NULL AND r.condition IS NOT NULL
       AND NOT @extschema@.spind_is_polymorphic(r.condition) THEN
        RETURN (SELECT format('constraint %I stands for it on all rows, as id %s', declared.name, whole.id)
                FROM @extschema@.spind_readable_relationships whole
                WHERE (whole.dep_relid, whole.dep_attnums, whole.ref_relid, whole.ref_attnums)
                      = (r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums)
                  AND whole.condition IS NULL AND whole.subpath IS NULL
                ORDER BY whole.id LIMIT 1);
    END IF;
    IF declared.name IS NOT NULL OR decided.decision IS NOT NULL THEN
        RETURN NULL;
    END IF;

    IF r.condition IS NOT NULL AND NOT @extschema@.spind_is_polymorphic(r.condition) THEN
        decided := @extschema@.spind_decision_on(@extschema@.spind_on_all_rows(r));
        IF decided.decision IS NOT NULL THEN
            RETURN format('%I %s it for all rows, as id %s', decided.role_name, decided.decision, decided.id);
        END IF;
    END IF;

    SELECT * INTO declared FROM @extschema@.spind_foreign_keys k
    WHERE k.dep_relid = r.dep_relid AND k.dep_attnums @> r.dep_attnums AND r.subpath IS NULL
      AND (k.dep_attnums = r.dep_attnums OR (k.ref_relid = r.ref_relid AND NOT EXISTS (
           SELECT FROM unnest(r.dep_attnums, r.ref_attnums) AS pair (dep, ref)
           WHERE k.ref_attnums[array_position(k.dep_attnums, pair.dep)] <> pair.ref)))
    ORDER BY k.name LIMIT 1;
    IF FOUND THEN
        RETURN format(CASE WHEN declared.dep_attnums = r.dep_attnums
                           THEN 'constraint %I already gives these columns another parent'
                           ELSE 'the wider constraint %I covers it' END, declared.name);
    END IF;

    SELECT * INTO decided FROM @extschema@.spind_decisions_in_force d
    WHERE (d.dep_relid, d.dep_attnums) = (r.dep_relid, r.dep_attnums) AND d.decision <> 'rejected'
      AND d.condition_digest IN (@extschema@.spind_digest(r.condition),
                                 @extschema@.spind_digest((@extschema@.spind_on_all_rows(r)).condition))
      AND d.subpath_digest = @extschema@.spind_digest(r.subpath)
      AND @extschema@.spind_column_names(d.ref_relid, d.ref_attnums) IS NOT NULL;
    IF FOUND THEN
        RETURN format('%I %s another parent, as id %s', decided.role_name, decided.decision, decided.id);
    END IF;

    IF EXISTS (SELECT FROM pg_class
               WHERE oid IN (r.dep_relid, r.ref_relid) AND starts_with(relname, 'spind_saved_')) THEN
        RETURN 'the table only holds rows that a fix script saved';
    END IF;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION spind_why_settled(spind_relationship) IS
    'internal: why a relationship needs no more attention, or NULL';
