
-- The suggestions: a run's evidence, seen through later counts and today's catalog and decisions.

CREATE FUNCTION spind_confidence(score float8) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN score >= 0.85 THEN 'high' WHEN score >= 0.5 THEN 'medium' ELSE 'low' END;
COMMENT ON FUNCTION spind_confidence(float8) IS 'internal: a score in a word';

CREATE FUNCTION spind_coverage(total bigint, violations bigint) RETURNS float8
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN total = 0 THEN 1 ELSE (total - violations)::float8 / total::float8 END;
COMMENT ON FUNCTION spind_coverage(bigint, bigint) IS 'internal: the share of rows with a parent';

CREATE FUNCTION spind_evidence_for(r spind_relationship) RETURNS spind_evidence
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT spind_up_to_date(e, spind_id_of(e)) FROM spind_evidence e
        WHERE (e.dep_relid, e.dep_attnums, e.ref_relid, e.ref_attnums)
              = ((r).dep_relid, (r).dep_attnums, (r).ref_relid, (r).ref_attnums)
          AND (e.condition, e.subpath) IS NOT DISTINCT FROM ((r).condition, (r).subpath)
        ORDER BY e.run_id DESC LIMIT 1);
COMMENT ON FUNCTION spind_evidence_for(spind_relationship) IS
    'internal: the newest evidence for a relationship that the current role may see';

-- A parent that someone declared or accepted comes before the one that the ranking prefers.
CREATE VIEW spind_chosen_parents WITH (security_invoker) AS
WITH counted AS (
    SELECT DISTINCT ON (dep_relid, dep_attnums, ref_relid, ref_attnums, r.condition, r.subpath)
           r.id, e.*, e AS evidence
    FROM spind_readable_relationships r
    JOIN spind_evidence e USING (dep_relid, dep_attnums, ref_relid, ref_attnums)
    WHERE (e.condition, e.subpath) IS NOT DISTINCT FROM (r.condition, r.subpath)
    ORDER BY dep_relid, dep_attnums, ref_relid, ref_attnums, r.condition, r.subpath, e.run_id DESC, r.id)
SELECT DISTINCT ON (c.dep_relid, c.dep_attnums, c.condition, c.subpath) c.*, relationship, decision
FROM counted c,
LATERAL (SELECT (c.id, c.dep_relid, c.dep_attnums, c.ref_relid, c.ref_attnums,
                 c.condition, c.subpath)::spind_relationship) AS typed (relationship),
LATERAL (SELECT decision FROM spind_decision_on(relationship)) AS decided,
LATERAL (SELECT is_valid FROM spind_constraint_for(relationship)) AS declared
WHERE c.is_suggested OR NOT is_valid OR decision <> 'rejected'
ORDER BY c.dep_relid, c.dep_attnums, c.condition, c.subpath, is_valid IS NOT FALSE,
         (decision <> 'rejected') IS NOT TRUE, c.run_id DESC, c.place;
COMMENT ON VIEW spind_chosen_parents IS
    'internal: one parent per set of columns, with its newest evidence';
GRANT SELECT ON spind_chosen_parents TO PUBLIC;

CREATE VIEW spind_fk_suggestions WITH (security_invoker) AS
SELECT c.id, c.label,
       dep_schema.nspname::text COLLATE "default" AS dep_schema,
       dep.relname::text COLLATE "default" AS dep_table, dep_columns,
       ref_schema.nspname::text COLLATE "default" AS ref_schema,
       ref.relname::text COLLATE "default" AS ref_table, ref_columns,
       spind_condition_sql(c.dep_relid, c.condition) AS condition,
       c.score, spind_confidence(c.score) AS confidence,
       spind_coverage(e.total, e.orphan_rows + e.placeholder_rows) AS coverage,
       e.orphan_rows, e.placeholder_rows, live.status, e.reasons || live.reasons AS reasons,
       c.decision, c.run_id
FROM spind_chosen_parents c
JOIN pg_class dep ON dep.oid = c.dep_relid
JOIN pg_class ref ON ref.oid = c.ref_relid
JOIN pg_namespace dep_schema ON dep_schema.oid = dep.relnamespace
JOIN pg_namespace ref_schema ON ref_schema.oid = ref.relnamespace,
spind_dep_columns(c.relationship) AS dep_columns,
spind_column_names(c.ref_relid, c.ref_attnums) AS ref_columns,
spind_up_to_date(c.evidence, c.id) AS e,
spind_status(c.relationship, e.orphan_rows + e.placeholder_rows = 0) AS live
WHERE dep_columns IS NOT NULL AND ref_columns IS NOT NULL
  AND spind_why_settled(c.relationship) IS NULL
ORDER BY c.score DESC, c.id;
COMMENT ON VIEW spind_fk_suggestions IS
    'the relationships that look like foreign keys and that no valid constraint enforces';
COMMENT ON COLUMN spind_fk_suggestions.id IS 'the same for the same relationship from run to run';
COMMENT ON COLUMN spind_fk_suggestions.condition IS
    'the predicate on the dependent table under which the relationship holds';
COMMENT ON COLUMN spind_fk_suggestions.orphan_rows IS
    'rows with no parent in the newest run or check, placeholders aside';
COMMENT ON COLUMN spind_fk_suggestions.status IS
    'ready, needs_cleanup, blocked, monitor_only or not_validated';
COMMENT ON COLUMN spind_fk_suggestions.decision IS 'accepted, declared or NULL';
GRANT SELECT ON spind_fk_suggestions TO PUBLIC;
