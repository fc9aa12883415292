
-- The last step of a stored run.  It runs as the extension's owner, so it must never read a
-- user's table, and it waits for no other transaction.

-- Keeps a table that is later given the same OID from inheriting ids and decisions.
CREATE FUNCTION spind_forget_dropped() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- Under an older snapshot, meeting a row that another run removed would fail this one.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RETURN;
    END IF;
    DELETE FROM @extschema@.spind_relationship WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM @extschema@.spind_relationship
        WHERE (SELECT count(*) FROM pg_class WHERE oid = dep_relid) = 0
           OR (SELECT count(*) FROM pg_class WHERE oid = ref_relid) = 0
        FOR UPDATE SKIP LOCKED));
    DELETE FROM @extschema@.spind_decision WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM @extschema@.spind_decision d
        WHERE @extschema@.spind_column_names(dep_relid, @extschema@.spind_columns_read(d)) IS NULL
           OR @extschema@.spind_column_names(ref_relid, ref_attnums) IS NULL
        FOR UPDATE SKIP LOCKED));
END $$;
COMMENT ON FUNCTION spind_forget_dropped() IS
    'internal: removes the ids and decisions of dropped tables';
REVOKE ALL ON FUNCTION spind_forget_dropped() FROM PUBLIC;

CREATE FUNCTION spind_finish_run(run_id bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    r @extschema@.spind_relationship;
BEGIN
    -- From here on, equal relationships have equal arrays.
    UPDATE @extschema@.spind_evidence e
    SET dep_attnums = @extschema@.spind_in_table_order(e.dep_attnums, e.dep_attnums),
        ref_attnums = @extschema@.spind_in_table_order(e.ref_attnums, e.dep_attnums)
    WHERE e.run_id = spind_finish_run.run_id AND cardinality(e.dep_attnums) > 1
      AND e.dep_attnums <> @extschema@.spind_in_table_order(e.dep_attnums, e.dep_attnums);

    PERFORM @extschema@.spind_forget_dropped();

    FOR r IN
        SELECT NULL::bigint, e.dep_relid, e.dep_attnums, e.ref_relid, e.ref_attnums, e.condition,
               e.subpath
        FROM @extschema@.spind_evidence e
        WHERE e.run_id = spind_finish_run.run_id
          AND (e.is_suggested OR (e.dep_relid, e.dep_attnums, e.ref_relid, e.ref_attnums) IN (
               SELECT k.dep_relid, k.dep_attnums, k.ref_relid, k.ref_attnums
               FROM @extschema@.spind_foreign_keys k WHERE NOT k.is_valid))
        ORDER BY e.score DESC, e.dep_relid, e.dep_attnums, e.place, e.condition, e.subpath
    LOOP
        PERFORM @extschema@.spind_assign_id(r);
    END LOOP;
END $$;
COMMENT ON FUNCTION spind_finish_run(bigint) IS
    'internal: gives ids to the suggestions of a run that has just been stored';
REVOKE ALL ON FUNCTION spind_finish_run(bigint) FROM PUBLIC;
