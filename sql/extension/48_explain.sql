
-- Why a set of columns has the parent that it has, or none.

-- What the stored runs say when the ranking has nothing for these columns.
CREATE FUNCTION spind_why_no_parent(dep oid, attnums smallint[], subpath text) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    reasons text[];
    names text[] := @extschema@.spind_with_subpath(@extschema@.spind_column_names(dep, attnums), subpath);
    has_inside boolean := @extschema@.spind_has_inside(@extschema@.spind_describe_column(dep, attnums[1]));
BEGIN
    reasons := ARRAY(
        SELECT DISTINCT format('the run left out %s: %s',
                               coalesce('column ' || quote_ident(s.column_name), 'the table'), s.reason)
        FROM @extschema@.spind_skipped s
        WHERE s.relid = dep
          AND (s.column_name IS NULL OR s.column_name = ANY (@extschema@.spind_column_names(dep, attnums))))
        || @extschema@.spind_nested_notes(dep, attnums, subpath);
    IF reasons <> '{}' THEN
        RETURN reasons;
    END IF;

    IF NOT EXISTS (SELECT FROM @extschema@.spind_evidence WHERE dep IN (dep_relid, ref_relid))
       AND NOT EXISTS (SELECT FROM @extschema@.spind_inds WHERE dep IN (dep_relid, ref_relid))
       AND NOT EXISTS (SELECT FROM @extschema@.spind_runs run
                       WHERE run.is_current AND @extschema@.spind_run_covers(run, dep)) THEN
        RETURN ARRAY['no stored run that you may see has read this table; run spind_discover first'];
    END IF;

    RETURN (
        SELECT format('no %s holds the values, among the tables that the run read and that you may read',
                      CASE WHEN bool_or(ref_is_unique) THEN 'likely parent' ELSE 'key' END)
               || array_agg(format('%s of its rows match %I (%s), %s', to_char(100 * coverage, 'FM990.0%'),
                                   ref_table, @extschema@.spind_quoted_list(ref_columns),
                                   CASE WHEN ref_is_unique THEN 'which was not ranked as a parent'
                                        ELSE 'which is not unique' END)
                            ORDER BY coverage DESC, ref_table, ref_columns)
               || CASE WHEN count(*) = 0 AND subpath IS NOT NULL THEN
                      ARRAY['or the run met no such path; name a parent to have the values counted now'] END
        FROM (SELECT ref_table, ref_columns, ref_is_unique, max(coverage) AS coverage
              FROM @extschema@.spind_inds
              WHERE dep_relid = dep AND dep_attnums = attnums AND (dep_columns = names OR NOT has_inside)
                AND @extschema@.spind_may_read(ref_relid, ref_attnums)
              GROUP BY ref_table, ref_columns, ref_is_unique
              ORDER BY coverage DESC, ref_table, ref_columns LIMIT 3) AS nearest);
END $$;
COMMENT ON FUNCTION spind_why_no_parent(oid, smallint[], text) IS
    'internal: why no run has a parent for these columns';

CREATE FUNCTION spind_run_covers(run spind_runs, rel oid) RETURNS boolean
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT coalesce((run).options -> 'tables' ? spind_quoted_name(rel),
                        (run).options -> 'schemas' ? nspname::text
                        AND relkind IN ('r', 'p') AND NOT relispartition)
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = rel);
COMMENT ON FUNCTION spind_run_covers(spind_runs, oid) IS
    'internal: whether the arguments of a run took in this table';

-- A relationship that was asked for by name, and that no run ranked, is counted now.
CREATE FUNCTION spind_unranked_evidence(r spind_relationship) RETURNS spind_evidence
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    e @extschema@.spind_evidence;
    mismatch text := @extschema@.spind_type_mismatch(r);
BEGIN
    e.dep_relid := r.dep_relid;
    e.dep_attnums := r.dep_attnums;
    e.ref_relid := r.ref_relid;
    e.ref_attnums := r.ref_attnums;
    e.subpath := r.subpath;
    e.reasons := ARRAY[coalesce(mismatch, 'no stored run ranked this parent')];
    IF mismatch IS NOT NULL OR @extschema@.spind_untrusted_relation(r) IS NOT NULL THEN
        RETURN e;
    END IF;

    SELECT * INTO e.total, e.orphan_rows, e.placeholder_rows FROM @extschema@.spind_recount(r);
    e.reasons := e.reasons || CASE e.total WHEN 0 THEN 'no row has a value to look up' ELSE
        format('%s of %s %s have a parent now', e.total - e.orphan_rows - e.placeholder_rows, e.total,
               CASE WHEN r.subpath IS NULL THEN 'rows' ELSE 'values' END) END;
    IF NOT @extschema@.spind_has_key(r.ref_relid, r.ref_attnums) THEN
        e.reasons := e.reasons || 'the referenced columns are not a declared key'::text;
    END IF;
    RETURN e;
END $$;
COMMENT ON FUNCTION spind_unranked_evidence(spind_relationship) IS
    'internal: live counts for a relationship, in the shape of evidence';

CREATE FUNCTION spind_explain(dep regclass, dep_columns text[],
                              ref regclass DEFAULT NULL, ref_columns text[] DEFAULT NULL)
RETURNS TABLE (id bigint, verdict text, parent text, condition text, score float8, coverage float8,
               orphan_rows bigint, placeholder_rows bigint, reasons text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
#variable_conflict use_column
DECLARE
    named record := @extschema@.spind_split_subpath(dep::oid, dep_columns);
    attnums smallint[] := @extschema@.spind_checked_columns(dep, named.names);
    asked @extschema@.spind_relationship;
    known @extschema@.spind_evidence[];
    declared text[];
BEGIN
    attnums := @extschema@.spind_in_table_order(attnums, attnums);
    IF ref IS NULL AND ref_columns IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'ref_columns cannot be given without ref';
    END IF;

    known := ARRAY(
        SELECT DISTINCT ON (e.ref_relid, e.ref_attnums, e.condition) e FROM @extschema@.spind_evidence e
        WHERE e.dep_relid = dep AND e.dep_attnums = attnums AND e.subpath IS NOT DISTINCT FROM named.subpath
          AND @extschema@.spind_column_names(dep::oid, @extschema@.spind_columns_read(attnums, e.condition)) IS NOT NULL
          AND @extschema@.spind_may_read(e.ref_relid, e.ref_attnums)
          AND @extschema@.spind_column_names(e.ref_relid, e.ref_attnums) IS NOT NULL
        ORDER BY e.ref_relid, e.ref_attnums, e.condition, e.run_id DESC);
    IF ref_columns IS NOT NULL
       OR (ref IS NOT NULL AND NOT EXISTS (SELECT FROM unnest(known) WHERE ref_relid = ref)) THEN
        asked := @extschema@.spind_named_relationship(dep, dep_columns, ref, ref_columns);
        IF NOT EXISTS (SELECT FROM unnest(known) WHERE ref_relid = ref AND ref_attnums = asked.ref_attnums) THEN
            known := known || @extschema@.spind_unranked_evidence(asked);
        END IF;
    END IF;

    RETURN QUERY
    SELECT numbered.id, judged.verdict,
           format('%s (%s)', @extschema@.spind_quoted_name(e.ref_relid), @extschema@.spind_quoted_list(
               @extschema@.spind_column_names(e.ref_relid, e.ref_attnums))),
           @extschema@.spind_condition_sql(e.dep_relid, e.condition),
           e.score, @extschema@.spind_coverage(e.total, e.orphan_rows + e.placeholder_rows),
           e.orphan_rows, e.placeholder_rows,
           coalesce(shown.reasons, array_remove(settled || e.reasons, NULL))
    FROM unnest(known) ranked
    CROSS JOIN @extschema@.spind_id_of(ranked) AS numbered (id)
    CROSS JOIN @extschema@.spind_up_to_date(ranked, numbered.id) AS e
    CROSS JOIN LATERAL (
        SELECT (numbered.id, e.dep_relid, e.dep_attnums, e.ref_relid, e.ref_attnums,
                e.condition, e.subpath)::@extschema@.spind_relationship) AS typed (relationship)
    CROSS JOIN @extschema@.spind_why_settled(relationship) AS settled
    LEFT JOIN LATERAL (
        SELECT e.reasons || live.reasons
        FROM @extschema@.spind_chosen_parents c, @extschema@.spind_status(relationship, true) AS live
        WHERE c.dep_relid = dep AND c.id = numbered.id AND settled IS NULL) AS shown (reasons) ON true
    CROSS JOIN LATERAL (SELECT CASE
        WHEN (@extschema@.spind_constraint_for(relationship)).is_valid THEN 'enforced'
        WHEN (@extschema@.spind_decision_on(relationship)).decision = 'rejected' THEN 'rejected'
        WHEN shown.reasons IS NOT NULL THEN 'suggested'
        WHEN e.place > 1 THEN 'runner_up'
        ELSE 'not_suggested' END) AS judged (verdict)
    ORDER BY (e.ref_relid = ref AND e.ref_attnums = coalesce(asked.ref_attnums, e.ref_attnums)) IS NOT TRUE,
             judged.verdict NOT IN ('enforced', 'suggested'), e.run_id DESC, e.condition, e.place;
    IF FOUND THEN
        RETURN;
    END IF;

    declared := ARRAY(
        SELECT format('constraint %I on (%s) references %s', k.name, @extschema@.spind_quoted_list(
                          @extschema@.spind_column_names(dep::oid, k.dep_attnums)), k.ref_relid::regclass)
        FROM @extschema@.spind_foreign_keys k JOIN pg_constraint c ON c.oid = k.constraint_id
        WHERE k.dep_relid = dep AND k.dep_attnums @> attnums
          AND NOT EXISTS (SELECT FROM pg_constraint whole
                          WHERE whole.oid = c.conparentid AND whole.conrelid = dep)
        ORDER BY k.name)
        || ARRAY(
        SELECT DISTINCT format('these columns are part of (%s), which was ranked as a whole',
                               @extschema@.spind_quoted_list(@extschema@.spind_column_names(dep::oid, c.dep_attnums)))
        FROM @extschema@.spind_chosen_parents c WHERE c.dep_relid = dep AND c.dep_attnums @> attnums
          AND c.subpath IS NULL AND named.subpath IS NULL);
    verdict := CASE WHEN EXISTS (SELECT FROM @extschema@.spind_foreign_keys k
                                 WHERE k.dep_relid = dep AND k.dep_attnums = attnums AND k.is_valid)
                    THEN 'enforced' ELSE 'not_suggested' END;
    reasons := coalesce(nullif(declared, '{}'), @extschema@.spind_why_no_parent(dep::oid, attnums, named.subpath));
    RETURN NEXT;
END $$;
COMMENT ON FUNCTION spind_explain(regclass, text[], regclass, text[]) IS
    'the evidence for the parent of some columns and for its runners-up, or why there is none';
