
-- What a run adds to the history.  All of this runs as the caller.

-- A partition's copy of its table's constraint is not a relationship of its own.
CREATE VIEW spind_own_foreign_keys WITH (security_invoker) AS
SELECT k.*,
       ((SELECT min(r.id) FROM spind_readable_relationships r
         WHERE (r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums)
               = (k.dep_relid, k.dep_attnums, k.ref_relid, k.ref_attnums)
           AND r.condition IS NULL AND r.subpath IS NULL AND NOT k.is_valid),
        k.dep_relid, k.dep_attnums, k.ref_relid, k.ref_attnums, NULL, NULL)::spind_relationship AS relationship
FROM spind_foreign_keys k JOIN pg_constraint c ON c.oid = k.constraint_id
WHERE c.conparentid = 0 AND NOT pg_is_other_temp_schema(c.connamespace)
  AND spind_may_read(k.dep_relid, k.dep_attnums) AND spind_may_read(k.ref_relid, k.ref_attnums);
COMMENT ON VIEW spind_own_foreign_keys IS
    'internal: the declared foreign keys of which the current role may read both sides';
GRANT SELECT ON spind_own_foreign_keys TO PUBLIC;

-- A soft-delete relationship that has a constraint is watched as that.
CREATE VIEW spind_watched WITH (security_invoker) AS
SELECT DISTINCT ON (spind_identity(relationship)) relationship, watched_as
FROM (SELECT relationship, 'not_validated' FROM spind_own_foreign_keys WHERE NOT is_valid
      UNION ALL
      SELECT (r.id, r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums,
              r.condition, r.subpath)::spind_relationship, d.decision
      FROM spind_decisions_in_force d
      JOIN spind_readable_relationships r USING (dep_relid, dep_attnums, ref_relid, ref_attnums)
      WHERE d.decision <> 'rejected' AND d.condition_digest = spind_digest(r.condition)
        AND d.subpath_digest = spind_digest(r.subpath)
     ) AS listed (relationship, watched_as)
WHERE spind_path_read(relationship) IS NOT NULL
  AND spind_path((relationship).ref_relid, (relationship).ref_attnums) IS NOT NULL
  AND spind_why_settled(relationship) IS NULL
  AND ((relationship).condition IS NULL OR spind_is_polymorphic((relationship).condition)
       OR (spind_constraint_for(relationship)).name IS NULL)
ORDER BY spind_identity(relationship), watched_as DESC, (relationship).id;
COMMENT ON VIEW spind_watched IS
    'internal: the accepted, declared and NOT VALID relationships that no valid constraint enforces';
GRANT SELECT ON spind_watched TO PUBLIC;

-- One table that cannot be read must not cost the counts of all the others.  The locks are taken
-- before the count's snapshot, in which a table that was reloaded meanwhile would look empty.
CREATE FUNCTION spind_try_recount(c spind_count, may_wait boolean) RETURNS spind_count
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = 1 AS $$
DECLARE
    r @extschema@.spind_relationship := c.relationship;
BEGIN
    c.note := @extschema@.spind_type_mismatch(r);
    IF c.note IS NULL THEN
        PERFORM set_config('lock_timeout', current_setting('spind.lock_wait'), true)
        WHERE may_wait AND current_setting('spind.lock_wait') <> '0';
        PERFORM FROM unnest(ARRAY[r.dep_relid, r.ref_relid]) rel, @extschema@.spind_read_live(r, format(
            'SELECT 1 FROM %s LIMIT 0', @extschema@.spind_scan_target(rel))) AS locked (one integer);
        SELECT * INTO c.total, c.orphan_rows, c.placeholder_rows FROM @extschema@.spind_recount(r);
    END IF;
    RETURN c;
EXCEPTION
    WHEN lock_not_available OR deadlock_detected THEN
        c.note := 'a table stayed locked';
        RETURN c;
    WHEN serialization_failure THEN
        RAISE;
    WHEN OTHERS THEN
        c.note := SQLERRM;
        RETURN c;
END $$;
COMMENT ON FUNCTION spind_try_recount(spind_count, boolean) IS
    'internal: fills in live counts, or a note that says why there are none';

CREATE FUNCTION spind_why_no_rows(r spind_relationship) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN (r).subpath IS NOT NULL THEN 'no row has a value at its path'
            WHEN (r).condition IS NOT NULL THEN 'no row with a value meets its condition' END;
COMMENT ON FUNCTION spind_why_no_rows(spind_relationship) IS
    'internal: what a count of no rows means for a path or a condition; NULL for whole columns';

-- Placeholders do not count against the threshold: a run finds a relationship in spite of them.
CREATE FUNCTION spind_compare(INOUT c spind_count, threshold float8)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    was_below boolean := c.below_threshold;
    unmatched text := @extschema@.spind_why_no_rows(c.relationship);
BEGIN
    -- A renamed label or key hides the orphans, and must not pass for their repair.
    IF c.total = 0 AND unmatched IS NOT NULL THEN
        c.total := NULL;
        c.orphan_rows := NULL;
        c.placeholder_rows := NULL;
        c.note := unmatched;
    END IF;
    c.below_threshold :=
        @extschema@.spind_coverage(c.total - c.placeholder_rows, c.orphan_rows) < threshold;
    c.change := CASE WHEN c.total IS NULL THEN 'not_checked'
                     WHEN c.orphans_before IS NULL THEN 'new'
                     WHEN c.orphan_rows > c.orphans_before THEN 'more_orphans'
                     WHEN c.orphan_rows < c.orphans_before THEN 'fewer_orphans' END;
    IF c.change IS NULL AND c.below_threshold AND NOT was_below THEN
        c.change := 'more_orphans';
        c.note := 'as many orphans, but among fewer rows';
    END IF;
END $$;
COMMENT ON FUNCTION spind_compare(spind_count, float8) IS
    'internal: fills in how a count differs from the one before';

CREATE FUNCTION spind_why_unread(run_id bigint, r spind_relationship) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN coalesce((SELECT min(format('the run left out %I: %s', s.table_name, s.reason))
                 FROM spind_skipped s,
                      (VALUES ((r).dep_relid, spind_columns_read((r).dep_attnums, (r).condition)),
                              ((r).ref_relid, (r).ref_attnums)) AS side (rel, attnums)
                 WHERE s.run_id = spind_why_unread.run_id AND s.relid = rel
                   AND (s.column_name IS NULL OR s.column_name = ANY (spind_column_names(rel, attnums)))),
                'the run did not read both sides');
COMMENT ON FUNCTION spind_why_unread(bigint, spind_relationship) IS
    'internal: why a run has no count for a relationship';

-- A run follows what it suggests, what is watched among its tables, and what the comparable run
-- before it followed.
CREATE FUNCTION spind_followed(run_id bigint)
RETURNS TABLE (relationship spind_relationship, before spind_count, evidence spind_evidence,
               is_known boolean, is_watched boolean, is_read boolean, has_suggestion boolean)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH ranked AS MATERIALIZED (
        SELECT spind_identity(relationship) AS identity, relationship, e AS evidence,
               e.is_suggested,
               bool_or(e.is_suggested) OVER (PARTITION BY e.dep_relid, e.dep_attnums, e.condition, e.subpath)
                   AS has_suggestion
        FROM spind_evidence e,
             LATERAL (SELECT (NULL, e.dep_relid, e.dep_attnums, e.ref_relid, e.ref_attnums,
                              e.condition, e.subpath)::spind_relationship) AS typed (relationship)
        WHERE e.run_id = spind_followed.run_id),
    known AS MATERIALIZED (
        SELECT DISTINCT ON (1) spind_identity(successor) AS identity, successor AS relationship, before
        FROM spind_readable_counts c,
             LATERAL (SELECT (NULL, NULL, NULL, NULL, NULL, c.relationship, c.dep_path, c.ref_path,
                              c.condition_sql, NULL, NULL, NULL, coalesce(c.orphan_rows, c.orphans_before),
                              c.below_threshold, NULL, NULL)::spind_count) AS typed (before),
             spind_successor(before) AS successor
        WHERE c.run_id = (SELECT spind_comparable_run(spind_followed.run_id))
          AND c.change IS DISTINCT FROM 'gone'
        ORDER BY 1, successor.id),
    watched AS MATERIALIZED (SELECT spind_identity(relationship) AS identity, * FROM spind_watched),
    column_read AS MATERIALIZED (
        SELECT rel, array_agg(attnum) AS attnums
        FROM spind_run_columns c, unnest(c.relids, c.attnums) AS listed (rel, attnum)
        WHERE c.run_id = spind_followed.run_id GROUP BY rel)
    SELECT r, known.before, ranked.evidence, known.identity IS NOT NULL, watched.identity IS NOT NULL,
           (dep.attnums @> spind_columns_read((r).dep_attnums, (r).condition)
            AND ref.attnums @> (r).ref_attnums) IS TRUE,
           ranked.has_suggestion
    FROM ranked FULL JOIN known USING (identity) FULL JOIN watched USING (identity)
    CROSS JOIN LATERAL (SELECT coalesce(known.relationship, watched.relationship,
                                        ranked.relationship)) AS chosen (r)
    LEFT JOIN column_read dep ON dep.rel = (r).dep_relid
    LEFT JOIN column_read ref ON ref.rel = (r).ref_relid
    WHERE ranked.is_suggested OR known.identity IS NOT NULL OR watched.identity IS NOT NULL;
END;
COMMENT ON FUNCTION spind_followed(bigint) IS 'internal: the relationships that a run must account for';

-- Growing orphans make a relationship look less like a foreign key, so losing its suggestion does
-- not end it.  The change "rejected" tells spind_record_run to drop a relationship without a word.
CREATE FUNCTION spind_observe_run(run_id bigint) RETURNS spind_count[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    options jsonb := (SELECT run.options FROM @extschema@.spind_runs run
                      WHERE run.run_id = spind_observe_run.run_id);
    counts @extschema@.spind_count[] := '{}';
    c @extschema@.spind_count;
    r @extschema@.spind_relationship;
    f record;
    dep_path text[];
    ref_path text[];
    may_wait boolean := true;
BEGIN
    IF NOT options @> '{"nulls": "ignore", "duplicates": "aware", "compare": "value"}' THEN
        RETURN counts;
    END IF;

    FOR f IN SELECT * FROM @extschema@.spind_followed(run_id) WHERE is_known OR is_read
             ORDER BY relationship LOOP
        r := f.relationship;
        c := f.before;
        c.relationship := r;
        dep_path := @extschema@.spind_path_read(r);
        ref_path := @extschema@.spind_path(r.ref_relid, r.ref_attnums);
        c.dep_path := coalesce(dep_path, c.dep_path);
        c.ref_path := coalesce(ref_path, c.ref_path);
        IF dep_path IS NOT NULL THEN
            c.condition_sql := @extschema@.spind_condition_sql(r);
        END IF;
        c.note := CASE WHEN dep_path IS NULL OR ref_path IS NULL THEN 'a table or column was dropped'
                       ELSE @extschema@.spind_why_settled(r) END;

        IF c.note IS NOT NULL THEN
            CONTINUE WHEN NOT f.is_known;
            c.below_threshold := NULL;
            c.change := CASE WHEN (@extschema@.spind_decision_on(r)).decision = 'rejected'
                             THEN 'rejected' ELSE 'gone' END;
        ELSE
            c.total := (f.evidence).total;
            c.orphan_rows := (f.evidence).orphan_rows;
            c.placeholder_rows := (f.evidence).placeholder_rows;
            IF NOT f.is_read THEN
                c.note := @extschema@.spind_why_unread(run_id, r);
            ELSIF c.total IS NULL THEN
                c := @extschema@.spind_try_recount(c, may_wait);
                may_wait := may_wait AND c.note IS DISTINCT FROM 'a table stayed locked';
            END IF;
            c := @extschema@.spind_compare(c, (options ->> 'threshold')::float8);

            IF NOT f.is_watched AND c.note = @extschema@.spind_why_no_rows(r) THEN
                c.change := 'gone';
            ELSIF NOT f.is_watched AND (f.evidence).is_suggested IS NOT TRUE AND c.total > 0
               AND c.change IS DISTINCT FROM 'more_orphans'
               AND (f.has_suggestion OR (c.orphan_rows = 0 AND c.orphans_before = 0)) THEN
                c.change := 'gone';
                c.note := 'it no longer looks like a foreign key';
            END IF;
        END IF;
        counts := array_append(counts, c);
    END LOOP;
    RETURN counts;
END $$;
COMMENT ON FUNCTION spind_observe_run(bigint) IS
    'internal: the counts of a run that has just been stored, with recounts of what it lost';
