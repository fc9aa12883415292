
-- The history: what each run and each check counted, and how that differs from the time before.
--
-- The counts are made as the caller, since that may mean reading its tables, and the library hands
-- them to the functions below, which run as the extension's owner.  A check takes a number among
-- the runs, but has no row in spind_runs.

CREATE VIEW spind_history WITH (security_invoker) AS
SELECT label, run_id, (relationship).id,
       dep_path[1] AS dep_schema, dep_path[2] AS dep_table,
       spind_with_subpath(dep_path[3:cardinality(ref_path)], (relationship).subpath) AS dep_columns,
       ref_path[1] AS ref_schema, ref_path[2] AS ref_table, ref_path[3:] AS ref_columns,
       condition_sql AS condition, total, orphan_rows, placeholder_rows, orphans_before, change,
       below_threshold, note, counted_at, role::regrole, is_check, is_latest
FROM spind_readable_counts;
COMMENT ON VIEW spind_history IS 'the orphans of each relationship, in every run and check that is kept';
COMMENT ON COLUMN spind_history.orphan_rows IS 'NULL when the relationship was not counted';
COMMENT ON COLUMN spind_history.is_latest IS
    'whether this is the current run of its label and role, or the newest check since';
GRANT SELECT ON spind_history TO PUBLIC;

CREATE VIEW spind_changes WITH (security_invoker) AS
SELECT label, run_id, id, dep_schema, dep_table, dep_columns, ref_schema, ref_table, ref_columns,
       orphans_before, orphan_rows AS orphans_now, change,
       condition, total, below_threshold, note, counted_at, role, is_check
FROM spind_history
WHERE is_latest AND change IS NOT NULL
ORDER BY (below_threshold AND change <> 'gone') IS NOT TRUE,
         array_position('{more_orphans,not_checked,new,gone,fewer_orphans}', change),
         abs(coalesce(orphan_rows, 0) - coalesce(orphans_before, 0)) DESC, label, id, run_id;
COMMENT ON VIEW spind_changes IS
    'what the current run of each label, and the newest check since, found changed; the worst first';
COMMENT ON COLUMN spind_changes.change IS 'new, gone, more_orphans, fewer_orphans or not_checked';
COMMENT ON COLUMN spind_changes.below_threshold IS
    'whether so many rows have no parent that the run would not find the relationship';
GRANT SELECT ON spind_changes TO PUBLIC;

CREATE FUNCTION spind_path(rel oid, attnums smallint[]) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT ARRAY[nspname::text, relname::text] || columns
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace,
                 @extschema@.spind_column_names(rel, attnums) AS columns
            WHERE c.oid = rel AND columns IS NOT NULL);
END $$;
COMMENT ON FUNCTION spind_path(oid, smallint[]) IS
    'internal: the names of a schema, a table and its columns; NULL when one has been dropped';

CREATE FUNCTION spind_path_read(r spind_relationship) RETURNS text[]
LANGUAGE sql STABLE
RETURN spind_path((r).dep_relid, spind_columns_read((r).dep_attnums, (r).condition));
COMMENT ON FUNCTION spind_path_read(spind_relationship) IS
    'internal: the path of all that a count reads of the dependent table';

-- A relationship can have two ids, or none yet.
CREATE FUNCTION spind_identity(r spind_relationship) RETURNS text
LANGUAGE sql STABLE
RETURN (to_jsonb(r) - 'id')::text;
COMMENT ON FUNCTION spind_identity(spind_relationship) IS 'internal: equal for equal relationships';

CREATE FUNCTION spind_locate(path text[], INOUT rel oid, INOUT attnums smallint[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF @extschema@.spind_column_names(rel, attnums) IS NULL THEN
        rel := (SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                WHERE nspname = path[1]::name AND relname = path[2]::name);
        attnums := @extschema@.spind_column_numbers(rel, path[3:]);
    END IF;
END $$;
COMMENT ON FUNCTION spind_locate(text[], oid, smallint[]) IS
    'internal: some columns or, if one was dropped, those that now have their names';

-- Loading jobs drop a table and build it again.  Its relationships are neither gone nor new.
CREATE FUNCTION spind_successor(c spind_count) RETURNS spind_relationship
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    r @extschema@.spind_relationship := c.relationship;
    arity integer := cardinality(r.dep_attnums);
    dep_read smallint[] := @extschema@.spind_columns_read(r.dep_attnums, r.condition);
    dep record := @extschema@.spind_locate(c.dep_path, r.dep_relid, dep_read);
    ref record := @extschema@.spind_locate(c.ref_path, r.ref_relid, r.ref_attnums);
BEGIN
    IF (dep.rel, dep.attnums, ref.rel, ref.attnums) <> (r.dep_relid, dep_read, r.ref_relid, r.ref_attnums)
       AND num_nulls(dep.attnums, ref.attnums) = 0 THEN
        r.id := NULL;
        r.dep_relid := dep.rel;
        r.ref_relid := ref.rel;
        r.dep_attnums := @extschema@.spind_in_table_order(dep.attnums[:arity], dep.attnums[:arity]);
        r.ref_attnums := @extschema@.spind_in_table_order(ref.attnums, dep.attnums[:arity]);
        IF r.condition IS NOT NULL THEN
            r.condition := (dep.attnums[arity + 1], (r.condition).kind, (r.condition).value);
        END IF;
    END IF;
    RETURN r;
END $$;
COMMENT ON FUNCTION spind_successor(spind_count) IS
    'internal: the relationship of an earlier count, in the tables of today';

-- A role no longer sees a run of its own once it has lost the right to one of the tables.
CREATE FUNCTION spind_comparable_run(run_id bigint) RETURNS bigint
LANGUAGE sql STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN (SELECT max(earlier.run_id)
        FROM spind_runs run JOIN spind_runs earlier USING (label, role, options)
        WHERE run.run_id = spind_comparable_run.run_id AND earlier.run_id < run.run_id);
COMMENT ON FUNCTION spind_comparable_run(bigint) IS
    'internal: the newest earlier run with the same label, role and options';

CREATE FUNCTION spind_numbered(INOUT r spind_relationship)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    r.id := coalesce(r.id, @extschema@.spind_assign_id(r));
END $$;
COMMENT ON FUNCTION spind_numbered(spind_relationship) IS 'internal: a relationship, with its id';
REVOKE ALL ON FUNCTION spind_numbered(spind_relationship) FROM PUBLIC;

-- Any role can listen, so the payload names no table and holds no count.
CREATE FUNCTION spind_announce(run_id bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_notify('spind_changes', json_build_object('label', c.label, 'run_id', c.run_id)::text)
    FROM @extschema@.spind_count c
    WHERE c.run_id = spind_announce.run_id AND c.change IS NOT NULL GROUP BY c.label, c.run_id;
END $$;
COMMENT ON FUNCTION spind_announce(bigint) IS 'internal: notifies listeners if a run has changes';
REVOKE ALL ON FUNCTION spind_announce(bigint) FROM PUBLIC;

CREATE FUNCTION spind_record_run(run_id bigint, counts spind_count[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    run @extschema@.spind_runs :=
        (SELECT r FROM @extschema@.spind_runs r WHERE r.run_id = spind_record_run.run_id);
    earlier bigint := @extschema@.spind_comparable_run(run_id);
BEGIN
    INSERT INTO @extschema@.spind_count
    SELECT run.run_id, run.label, run.role::oid, false, run.started_at,
           @extschema@.spind_numbered(relationship), dep_path, ref_path, condition_sql,
           total, orphan_rows, placeholder_rows, orphans_before, below_threshold,
           CASE WHEN earlier IS NOT NULL THEN change END, note
    FROM unnest(counts) WHERE change IS DISTINCT FROM 'rejected';

    -- What the role can no longer see is carried on, so that it is not new when the right returns.
    INSERT INTO @extschema@.spind_count (run_id, label, role, is_check, counted_at, relationship,
                                         dep_path, ref_path, condition_sql, orphans_before, change, note)
    SELECT run.run_id, run.label, run.role::oid, false, run.started_at, c.relationship,
           c.dep_path, c.ref_path, c.condition_sql, coalesce(c.orphan_rows, c.orphans_before),
           'not_checked', 'permission denied'
    FROM @extschema@.spind_count c
    WHERE c.run_id = earlier AND c.change IS DISTINCT FROM 'gone'
      AND NOT EXISTS (SELECT FROM unnest(counts) counted
                      WHERE @extschema@.spind_identity(counted.relationship)
                            = @extschema@.spind_identity(@extschema@.spind_successor(c)));

    PERFORM @extschema@.spind_announce(run.run_id);
    DELETE FROM @extschema@.spind_runs r WHERE r.run_id IN (
        SELECT old.run_id FROM @extschema@.spind_runs old
        WHERE (old.label, old.role) = (run.label, run.role)
        ORDER BY old.run_id DESC OFFSET current_setting('spind.history_runs')::integer);
END $$;
COMMENT ON FUNCTION spind_record_run(bigint, spind_count[]) IS
    'internal: adds a run to the history, and prunes the runs of its label';
REVOKE ALL ON FUNCTION spind_record_run(bigint, spind_count[]) FROM PUBLIC;

CREATE FUNCTION spind_record_check(counts spind_count[]) RETURNS spind_count[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    check_id bigint;
BEGIN
    -- As in spind_start_run, nothing may be looked up by the schema's name before this.
    IF NOT EXISTS (SELECT FROM pg_extension
                   WHERE extname = 'spind' AND extnamespace = to_regnamespace('@extschema@')) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'the schema of extension "spind" has been renamed';
    END IF;

    check_id := nextval('@extschema@.spind_run_ids');
    INSERT INTO @extschema@.spind_count
    SELECT check_id, label, role, true, counted_at, @extschema@.spind_numbered(relationship),
           dep_path, ref_path, condition_sql, total, orphan_rows, placeholder_rows, orphans_before,
           below_threshold, change, note
    FROM unnest(counts);
    PERFORM @extschema@.spind_announce(check_id);

    -- Checks do not take turns as runs do, so each leaves alone what another is pruning.
    BEGIN
        DELETE FROM @extschema@.spind_count WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM @extschema@.spind_count
            WHERE (label, role, run_id) IN (
                SELECT label, role, run_id
                FROM (SELECT label, role, run_id,
                             rank() OVER (PARTITION BY label ORDER BY run_id DESC) AS age
                      FROM @extschema@.spind_count
                      WHERE is_check AND (label, role) IN (SELECT label, role FROM unnest(counts))
                      GROUP BY label, role, run_id) AS checks
                WHERE age > current_setting('spind.history_runs')::integer)
            FOR UPDATE SKIP LOCKED));
    EXCEPTION WHEN serialization_failure THEN
        NULL;
    END;
    RETURN ARRAY(SELECT c FROM @extschema@.spind_count c WHERE c.run_id = check_id);
END $$;
COMMENT ON FUNCTION spind_record_check(spind_count[]) IS
    'internal: adds a check to the history, and prunes the checks of its labels';
REVOKE ALL ON FUNCTION spind_record_check(spind_count[]) FROM PUBLIC;

CREATE FUNCTION spind_forget_counts() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM @extschema@.spind_count WHERE run_id = OLD.run_id;
    -- With its current run a label goes, and so do the checks that were filed under it.
    IF OLD.is_current THEN
        DELETE FROM @extschema@.spind_count
        WHERE (label, role) = (OLD.label, OLD.role::oid) AND is_check;
    END IF;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION spind_forget_counts() IS 'internal: deletes the history of a deleted run';
REVOKE ALL ON FUNCTION spind_forget_counts() FROM PUBLIC;

CREATE TRIGGER spind_forget_counts AFTER DELETE ON spind_runs
FOR EACH ROW EXECUTE FUNCTION spind_forget_counts();
COMMENT ON TRIGGER spind_forget_counts ON spind_runs IS 'deleting a run deletes its history';
