
-- What runs and checks have counted, and the newest count of each relationship.

CREATE TABLE spind_count (
    run_id           bigint,
    label            text,
    role             oid,
    is_check         boolean,
    counted_at       timestamptz,
    relationship     spind_relationship,
    dep_path         text[],    -- schema, table, columns and the condition's column
    ref_path         text[],    -- names outlast a DROP
    condition_sql    text,
    total            bigint,    -- the three counts are null if nothing was counted
    orphan_rows      bigint,
    placeholder_rows bigint,
    orphans_before   bigint,
    below_threshold  boolean,
    change           text,
    note             text
);
CREATE INDEX spind_count_run ON spind_count (run_id);
CREATE INDEX spind_count_label ON spind_count (label, role, is_check, run_id);
CREATE INDEX spind_count_id ON spind_count (((relationship).id), run_id);
ALTER TABLE spind_count ENABLE ROW LEVEL SECURITY, REPLICA IDENTITY FULL;
COMMENT ON TABLE spind_count IS 'internal: what spind_history shows';

-- What concerns a view, or something that has been dropped, is only for the role that counted it.
-- The id tells a dropped table from a later one with the same OID.
CREATE VIEW spind_readable_counts WITH (security_barrier) AS
SELECT c.*,
       CASE WHEN NOT c.is_check THEN c.run_id IS NOT DISTINCT FROM run.run_id
            WHEN c.run_id < run.run_id THEN false
            ELSE c.run_id = (SELECT max(later.run_id) FROM spind_count later
                             WHERE (later.label, later.role) = (c.label, c.role)
                               AND later.is_check) END AS is_latest
FROM spind_count c
CROSS JOIN LATERAL (SELECT (c.relationship).*) r
CROSS JOIN LATERAL (SELECT spind_columns_read(r.dep_attnums, r.condition)) AS columns (dep_read)
LEFT JOIN spind_runs run ON run.is_current AND run.label = c.label AND run.role::oid = c.role
WHERE CASE WHEN pg_has_role(c.role, 'USAGE')
      THEN spind_may_read_what_remains(array_fill(r.dep_relid, ARRAY[cardinality(dep_read)])
                                       || array_fill(r.ref_relid, ARRAY[cardinality(r.ref_attnums)]),
                                       dep_read || r.ref_attnums)
      ELSE spind_may_read(r.dep_relid, dep_read) AND spind_may_read(r.ref_relid, r.ref_attnums)
           AND NOT spind_varies_by_role(r.dep_relid) AND NOT spind_varies_by_role(r.ref_relid)
           AND EXISTS (SELECT FROM spind_relationship known WHERE known.id = r.id) END;
COMMENT ON VIEW spind_readable_counts IS 'internal: the counts that the current role may see';
GRANT SELECT ON spind_readable_counts TO PUBLIC;

-- A plan made while the table was small would scan it for each of a large run's suggestions.
CREATE FUNCTION spind_newest_count(id bigint, after_run bigint, OUT total bigint,
                                   OUT orphan_rows bigint, OUT placeholder_rows bigint)
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
SET jit = off AS $$
BEGIN
    SELECT c.total, c.orphan_rows, c.placeholder_rows INTO total, orphan_rows, placeholder_rows
    FROM @extschema@.spind_readable_counts c
    WHERE (c.relationship).id = spind_newest_count.id AND c.run_id > after_run AND c.total IS NOT NULL
    ORDER BY c.run_id DESC LIMIT 1;
END $$;
COMMENT ON FUNCTION spind_newest_count(bigint, bigint) IS
    'internal: the newest count since some run that the current role may see, under any label';

CREATE FUNCTION spind_up_to_date(INOUT e spind_evidence, id bigint)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    newest record;
BEGIN
    SELECT * INTO newest FROM @extschema@.spind_newest_count(id, e.run_id);
    IF newest.total IS NULL THEN
        RETURN;
    END IF;
    IF (newest.orphan_rows, newest.placeholder_rows) <> (e.orphan_rows, e.placeholder_rows) THEN
        e.reasons := format('counted again since the run: %s of %s %s have a parent',
                            newest.total - newest.orphan_rows - newest.placeholder_rows, newest.total,
                            CASE WHEN e.subpath IS NULL THEN 'rows' ELSE 'values' END) || e.reasons;
    END IF;
    e.total := newest.total;
    e.orphan_rows := newest.orphan_rows;
    e.placeholder_rows := newest.placeholder_rows;
END $$;
COMMENT ON FUNCTION spind_up_to_date(spind_evidence, bigint) IS
    'internal: evidence, with the counts of any later run or check';

CREATE FUNCTION spind_id_of(e spind_evidence) RETURNS bigint
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT min(r.id) FROM spind_readable_relationships r
        WHERE (r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums)
              = ((e).dep_relid, (e).dep_attnums, (e).ref_relid, (e).ref_attnums)
          AND (r.condition, r.subpath) IS NOT DISTINCT FROM ((e).condition, (e).subpath));
COMMENT ON FUNCTION spind_id_of(spind_evidence) IS 'internal: the id of what was ranked, if it has one';
