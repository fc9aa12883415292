
-- Recounting the watched relationships, with no search.

-- Of another role's run, a reader knows only the tables that its results name.
CREATE FUNCTION spind_label_tables(label text) RETURNS oid[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rels oid[] := ARRAY(
        SELECT unnest(c.relids || ARRAY(SELECT relid FROM @extschema@.spind_skipped s
                                        WHERE s.run_id = run.run_id))
        FROM @extschema@.spind_runs run JOIN @extschema@.spind_run_columns c USING (run_id)
        WHERE run.is_current AND run.label = spind_label_tables.label
        UNION
        SELECT unnest(ARRAY[dep_relid, ref_relid]) FROM @extschema@.spind_evidence e
        WHERE e.label = spind_label_tables.label
        UNION
        SELECT (relationship).dep_relid FROM @extschema@.spind_readable_counts c
        WHERE c.label = spind_label_tables.label AND c.is_latest);
BEGIN
    IF rels = '{}'
       AND NOT EXISTS (SELECT FROM @extschema@.spind_runs run WHERE run.label = spind_label_tables.label)
       AND NOT EXISTS (SELECT FROM @extschema@.spind_inds i WHERE i.label = spind_label_tables.label) THEN
        RAISE undefined_object USING
            MESSAGE = format('no results are stored under label "%s"', label),
            HINT = coalesce('These labels have results: ' || (
                       SELECT string_agg(quote_literal(known.label), ', ' ORDER BY known.label)
                       FROM (SELECT run.label FROM @extschema@.spind_runs run
                             UNION SELECT e.label FROM @extschema@.spind_evidence e) AS known) || '.',
                   'Run spind_discover first.');
    END IF;
    RETURN rels;
END $$;
COMMENT ON FUNCTION spind_label_tables(text) IS 'internal: the tables of a label, or an error';

CREATE FUNCTION spind_measure(relationships spind_relationship[])
RETURNS TABLE (place bigint, total bigint, orphan_rows bigint, placeholder_rows bigint)
LANGUAGE c VOLATILE STRICT PARALLEL UNSAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION spind_measure(spind_relationship[]) IS
    'internal: counts relationships between whole columns, with one read of each table';

-- A query costs several times as much for each row, but can look a small child up in its parent's
-- index instead of reading the parent.
CREATE FUNCTION spind_suits_engine(r spind_relationship) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rows_read_per_lookup CONSTANT integer := 20;
BEGIN
    -- Citus runs a query where the shards are, while spind_measure would fetch their rows.
    IF (@extschema@.spind_citus_layout(r.dep_relid)).has_shards
       OR (@extschema@.spind_citus_layout(r.ref_relid)).has_shards THEN
        RETURN false;
    END IF;
    RETURN r.condition IS NULL AND r.subpath IS NULL AND (
        SELECT bool_and(part.relkind IN ('r', 'p', 'm'))
               AND (sum(part.reltuples * weight) FILTER (WHERE part.relkind <> 'p') < 0
                    AND bool_and(part.reltuples >= 0 OR part.relkind = 'p')
                    AND @extschema@.spind_has_key(r.ref_relid, r.ref_attnums)) IS NOT TRUE
        FROM (VALUES (r.dep_relid, rows_read_per_lookup), (r.ref_relid, -1)) AS side (rel, weight),
             @extschema@.spind_partition_tree(rel) part);
END $$;
COMMENT ON FUNCTION spind_suits_engine(spind_relationship) IS
    'internal: whether spind_measure can count a relationship, and is cheaper than a query';

-- What the engine leaves out is tried by a query, which finds the reason if there is one.  The
-- engine has then done the waiting.
CREATE FUNCTION spind_recount_all(counts spind_count[]) RETURNS spind_count[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chosen @extschema@.spind_relationship[] := ARRAY(
        SELECT CASE WHEN @extschema@.spind_suits_engine(relationship) THEN relationship END
        FROM unnest(counts));
    may_wait boolean;
    c @extschema@.spind_count;
    measured record;
BEGIN
    BEGIN
        FOR measured IN SELECT * FROM @extschema@.spind_measure(chosen) LOOP
            c := counts[measured.place];
            c.total := measured.total;
            c.orphan_rows := measured.orphan_rows;
            c.placeholder_rows := measured.placeholder_rows;
            counts[measured.place] := c;
            chosen[measured.place] := NULL;
        END LOOP;
    EXCEPTION WHEN undefined_table THEN
        NULL;
    END;
    may_wait := num_nonnulls(VARIADIC chosen) = 0;
    FOR i IN 1 .. cardinality(counts) LOOP
        CONTINUE WHEN counts[i].total IS NOT NULL;
        counts[i] := @extschema@.spind_try_recount(counts[i], may_wait);
        may_wait := may_wait AND counts[i].note IS DISTINCT FROM 'a table stayed locked';
    END LOOP;
    RETURN counts;
END $$;
COMMENT ON FUNCTION spind_recount_all(spind_count[]) IS 'internal: fills in live counts, or notes';

-- With no label given, a count is filed under the role's newest run that read the dependent
-- table, or else under the default label of the table's schema.
CREATE FUNCTION spind_observe_watched(wanted_label text) RETURNS spind_count[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rels oid[] := @extschema@.spind_label_tables(nullif(wanted_label, ''));
    caller oid := (SELECT oid FROM pg_roles WHERE rolname = current_user);
    counts @extschema@.spind_count[] := '{}';
    c @extschema@.spind_count;
    w record;
    thresholds float8[] := '{}';
BEGIN
    FOR w IN
        WITH run AS MATERIALIZED (
            SELECT run_id, label, (options ->> 'threshold')::float8 AS threshold, relids
            FROM @extschema@.spind_runs JOIN @extschema@.spind_run_columns USING (run_id)
            WHERE is_current AND role::oid = caller AND wanted_label IN ('', label)),
        earlier AS MATERIALIZED (
            SELECT DISTINCT ON (1, 2) label, @extschema@.spind_identity(relationship) AS identity,
                   coalesce(orphan_rows, orphans_before) AS orphans, below_threshold
            FROM @extschema@.spind_readable_counts
            WHERE role = caller AND is_latest AND change IS DISTINCT FROM 'gone'
            ORDER BY 1, 2, run_id DESC)
        SELECT r, dep_path, filed.label, newest.threshold, earlier.orphans, earlier.below_threshold
        FROM @extschema@.spind_watched AS watched (r)
        CROSS JOIN @extschema@.spind_path_read(r) AS dep_path
        LEFT JOIN LATERAL (SELECT * FROM run WHERE (r).dep_relid = ANY (relids)
                           ORDER BY run_id DESC LIMIT 1) AS newest ON true
        CROSS JOIN coalesce(nullif(wanted_label, ''), newest.label, dep_path[1]) AS filed (label)
        LEFT JOIN earlier ON (earlier.label, identity) = (filed.label, @extschema@.spind_identity(r))
        WHERE rels IS NULL OR (r).dep_relid = ANY (rels)
           OR pg_partition_root((r).dep_relid) = ANY (rels)
        ORDER BY dep_path, (r).id
    LOOP
        c := NULL;
        c.label := w.label;
        c.role := caller;
        c.counted_at := clock_timestamp();
        c.relationship := w.r;
        c.dep_path := w.dep_path;
        c.ref_path := @extschema@.spind_path((w.r).ref_relid, (w.r).ref_attnums);
        c.condition_sql := @extschema@.spind_condition_sql(w.r);
        c.orphans_before := w.orphans;
        c.below_threshold := w.below_threshold;
        counts := array_append(counts, c);
        thresholds := array_append(thresholds, w.threshold);
    END LOOP;
    counts := @extschema@.spind_recount_all(counts);
    FOR i IN 1 .. cardinality(counts) LOOP
        counts[i] := @extschema@.spind_compare(counts[i], thresholds[i]);
    END LOOP;
    RETURN counts;
END $$;
COMMENT ON FUNCTION spind_observe_watched(text) IS
    'internal: live counts of the watched relationships of a label, or of all if it is empty';

-- A role may know what it once counted, even if it may no longer see the counts.
CREATE VIEW spind_own_count_labels WITH (security_barrier) AS
SELECT (relationship).id, label FROM spind_count WHERE pg_has_role(role, 'USAGE');
COMMENT ON VIEW spind_own_count_labels IS
    'internal: the labels under which the current role has counted each relationship';
GRANT SELECT ON spind_own_count_labels TO PUBLIC;

-- All of this is in spind_decisions, which everyone may read.
CREATE FUNCTION spind_out_of_reach(label text) RETURNS TABLE (decided spind_decisions, reason text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH scope (rels) AS MATERIALIZED (SELECT spind_label_tables(spind_out_of_reach.label)),
    missed AS MATERIALIZED (
        SELECT d.id, d.decided_at,
               spind_may_read(d.dep_relid, spind_columns_read(ROW(d.*)::spind_decision))
               AND spind_may_read(d.ref_relid, d.ref_attnums) AS may_read
        FROM spind_decisions_in_force d, scope
        WHERE d.decision <> 'rejected'
          AND NOT EXISTS (SELECT FROM spind_readable_relationships r WHERE r.id = d.id)
          AND NOT EXISTS (SELECT FROM spind_foreign_keys k
                          WHERE (k.dep_relid, k.dep_attnums, k.ref_relid, k.ref_attnums)
                                = (d.dep_relid, d.dep_attnums, d.ref_relid, d.ref_attnums)
                            AND k.is_valid AND d.subpath_digest = '')
          AND (rels IS NULL OR d.dep_relid = ANY (rels) OR pg_partition_root(d.dep_relid) = ANY (rels)
               OR EXISTS (SELECT FROM spind_own_count_labels c
                          WHERE c.id = d.id AND c.label = spind_out_of_reach.label)))
    SELECT listed, CASE WHEN may_read THEN 'no run has found it since the restore' ELSE 'permission denied' END
    FROM missed JOIN spind_decisions listed USING (id, decided_at);
END;
COMMENT ON FUNCTION spind_out_of_reach(text) IS
    'internal: the accepted and declared relationships that the current role cannot count, and why';

CREATE FUNCTION spind_run_check(label text) RETURNS spind_count[]
LANGUAGE c VOLATILE STRICT PARALLEL UNSAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION spind_run_check(text) IS 'internal: counts as the caller, and stores as the owner';

CREATE FUNCTION spind_check(label text DEFAULT NULL)
RETURNS TABLE (id bigint, dep_schema text, dep_table text, dep_columns text[],
               ref_schema text, ref_table text, ref_columns text[], condition text,
               total bigint, orphan_rows bigint, placeholder_rows bigint, coverage float8,
               orphans_before bigint, change text, note text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    counted bigint;
    missed bigint;
BEGIN
    IF label = '' THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'label must not be blank', HINT = 'Pass NULL to check every relationship.';
    END IF;
    RETURN QUERY
    SELECT (c.relationship).id, c.dep_path[1], c.dep_path[2],
           @extschema@.spind_with_subpath(c.dep_path[3:cardinality(c.ref_path)], (c.relationship).subpath),
           c.ref_path[1], c.ref_path[2], c.ref_path[3:], c.condition_sql,
           c.total, c.orphan_rows, c.placeholder_rows,
           @extschema@.spind_coverage(c.total, c.orphan_rows + c.placeholder_rows),
           c.orphans_before, c.change, c.note
    FROM unnest(@extschema@.spind_run_check(coalesce(spind_check.label, ''))) c
    ORDER BY c.orphan_rows DESC, c.dep_path, c.ref_path, (c.relationship).id;
    GET DIAGNOSTICS counted = ROW_COUNT;

    RETURN QUERY
    SELECT (decided).id, (decided).dep_schema, (decided).dep_table, (decided).dep_columns,
           (decided).ref_schema, (decided).ref_table, (decided).ref_columns, (decided).condition,
           NULL::bigint, NULL::bigint, NULL::bigint, NULL::float8, NULL::bigint, 'not_checked', reason
    FROM @extschema@.spind_out_of_reach(spind_check.label) ORDER BY 1;
    GET DIAGNOSTICS missed = ROW_COUNT;
    IF missed > 0 THEN
        RAISE WARNING 'could not check % of the accepted or declared relationships', missed USING
            HINT = 'Each needs SELECT on both sides. After a restore, those with a condition or a path '
                   'also need spind_discover to find them, or spind_declare again.';
    END IF;

    IF counted + missed = 0 THEN
        RAISE NOTICE 'no relationship is watched' USING
            HINT = 'Name those to watch with spind_accept or spind_declare.';
    ELSIF current_setting('transaction_read_only')::boolean THEN
        RAISE NOTICE 'counts are not stored, because %', CASE WHEN pg_is_in_recovery()
            THEN 'the server is a standby' ELSE 'the transaction is read-only' END;
    END IF;
END $$;
COMMENT ON FUNCTION spind_check(text) IS
    'recount the accepted, declared and NOT VALID relationships, and add them to the history';
