\echo Use "ALTER EXTENSION spind UPDATE" to load this file. \quit

\ir ../catalog/schema.sql

-- The table of runs moves, so that users' views on it keep working.
DROP TRIGGER spind_forget ON @extschema@.spind_runs;
DROP TRIGGER spind_forget_counts ON @extschema@.spind_runs;
DROP INDEX @extschema@.spind_runs_current;
ALTER TABLE @extschema@.spind_runs SET SCHEMA spind_internal;
ALTER TABLE spind_internal.spind_runs RENAME TO runs;
ALTER INDEX spind_internal.spind_runs_pkey RENAME TO runs_pkey;
ALTER SEQUENCE spind_internal.spind_run_ids RENAME TO run_ids;
COMMENT ON COLUMN spind_internal.runs.is_current IS NULL;
COMMENT ON COLUMN spind_internal.runs.workers IS NULL;
COMMENT ON COLUMN spind_internal.runs.temp_bytes IS NULL;
COMMENT ON COLUMN spind_internal.runs.candidates IS NULL;
COMMENT ON COLUMN spind_internal.runs.results IS NULL;
COMMENT ON COLUMN spind_internal.runs.complete_arity IS NULL;
COMMENT ON COLUMN spind_internal.runs.counters IS NULL;

ALTER TABLE @extschema@.spind_decision SET SCHEMA spind_internal;

-- This takes the sequence off the list of what is dumped.
ALTER EXTENSION spind DROP SEQUENCE @extschema@.spind_relationship_ids;
ALTER EXTENSION spind ADD SEQUENCE @extschema@.spind_relationship_ids;
ALTER EXTENSION spind DROP TABLE spind_internal.spind_decision;

\ir ../catalog/tables.sql

-- While a table is unlogged, no publication sends its rows.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{scopes,evidence,counts,relationships,decisions,indexed_tables,indexed_columns,sketches,domains}'::text[] LOOP
        EXECUTE format('ALTER TABLE spind_internal.%I SET UNLOGGED', name);
    END LOOP;
END $$;

INSERT INTO spind_internal.scopes
SELECT run_id, (options ->> 'threshold')::float8, (options ->> 'nested')::boolean, relids, attnums,
       ARRAY(SELECT min(relowner) FROM pg_class WHERE oid = ANY (relids) HAVING count(DISTINCT relowner) = 1), '{}'
FROM @extschema@.spind_run_columns JOIN spind_internal.runs USING (run_id) WHERE is_current;

INSERT INTO spind_internal.evidence
SELECT run_id, label, dep_relid, dep_attnums, ref_relid, ref_attnums, coalesce((condition).attnum, 0),
       coalesce((condition).kind, ''), coalesce((condition).value, ''), coalesce(subpath, ''),
       place, is_suggested, score, total, orphan_rows, placeholder_rows, reasons
FROM @extschema@.spind_evidence;

INSERT INTO spind_internal.relationships
SELECT id, dep_relid, dep_attnums, ref_relid, ref_attnums, coalesce((condition).attnum, 0),
       coalesce((condition).kind, ''), coalesce((condition).value, ''), coalesce(subpath, '')
FROM @extschema@.spind_relationship;

INSERT INTO spind_internal.counts
SELECT run_id, label, role, is_check, counted_at, r.id, r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums,
       coalesce((r.condition).attnum, 0), coalesce((r.condition).kind, ''), coalesce((r.condition).value, ''),
       coalesce(r.subpath, ''),
       dep_path[1], dep_path[2], dep_path[3:cardinality(ref_path)], ref_path[1], ref_path[2], ref_path[3:],
       coalesce(dep_path[cardinality(ref_path) + 1], ''), condition_sql,
       coalesce((SELECT relowner FROM pg_class WHERE oid = r.dep_relid), role),
       coalesce((SELECT relowner FROM pg_class WHERE oid = r.ref_relid), role),
       total, orphan_rows, placeholder_rows, orphans_before, below_threshold, change, note
FROM @extschema@.spind_count, LATERAL (SELECT (relationship).*) AS r
ORDER BY run_id;

-- A decision had only digests of its condition and subpath.  Where no relationship fits them, as
-- after a restore, it keeps them.
INSERT INTO spind_internal.decisions
SELECT d.id, d.dep_relid, d.dep_attnums, d.ref_relid, d.ref_attnums,
       CASE WHEN condition_digest = '' THEN 0
            ELSE get_byte(condition_digest, 0) * 256 + get_byte(condition_digest, 1) END,
       coalesce((r.condition).kind, ''), coalesce((r.condition).value, ''),
       CASE WHEN subpath_digest = '' THEN '' ELSE coalesce(r.subpath, '->...') END,
       decision, coalesce(role_id, 0), role_name, for_everyone, decided_at, note,
       CASE WHEN r.id IS NOT NULL THEN ''
            ELSE concat_ws(' ', nullif(encode(substr(condition_digest, 3), 'hex'), ''),
                                nullif(encode(subpath_digest, 'hex'), '')) END
FROM spind_internal.spind_decision d
LEFT JOIN LATERAL (
    SELECT * FROM @extschema@.spind_relationship r
    WHERE (r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums)
          = (d.dep_relid, d.dep_attnums, d.ref_relid, d.ref_attnums)
      AND condition_digest = @extschema@.spind_digest(r.condition)
      AND subpath_digest = @extschema@.spind_digest(r.subpath)
    LIMIT 1) AS r ON true;

INSERT INTO spind_internal.indexed_tables TABLE @extschema@.spind_indexed_table;
INSERT INTO spind_internal.indexed_columns TABLE @extschema@.spind_indexed_column;
INSERT INTO spind_internal.sketches TABLE @extschema@.spind_sketch;
INSERT INTO spind_internal.domains TABLE @extschema@.spind_domain;

DO $$
DECLARE
    name regclass;
BEGIN
    FOR name IN SELECT oid FROM pg_class WHERE relnamespace = 'spind_internal'::regnamespace
                                           AND relkind = 'r' AND relpersistence = 'u' LOOP
        EXECUTE format('ALTER TABLE %s SET LOGGED', name);
    END LOOP;
END $$;

-- These have more arguments or columns now.  Those who could call one still can, and no others.
DO $$
DECLARE
    old record;
    grants text := '';
BEGIN
    FOR old IN SELECT p.oid::regprocedure AS name, proname, proacl
               FROM pg_proc p JOIN pg_depend ON (classid, objid) = (p.tableoid, p.oid)
               JOIN pg_extension e ON e.oid = refobjid
               WHERE deptype = 'e' AND extname = 'spind'
                 AND proname IN ('spind_ddl', 'spind_schedule', 'spind_search', 'spind_search_table')
               ORDER BY p.oid DESC LOOP
        IF old.proacl IS NOT NULL THEN
            grants := grants || format(
                'REVOKE EXECUTE ON FUNCTION %1$s FROM PUBLIC; GRANT EXECUTE ON FUNCTION %1$s TO %2$s;',
                left(old.name::text, -1) || CASE old.proname WHEN 'spind_ddl' THEN ', text, boolean, boolean)'
                                                             WHEN 'spind_schedule' THEN ', text)' ELSE ')' END,
                (SELECT coalesce(string_agg(CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', '),
                                 'CURRENT_USER')
                 FROM aclexplode(nullif(old.proacl, '{}'))));
        END IF;
        EXECUTE 'DROP FUNCTION ' || old.name;
    END LOOP;
    PERFORM set_config('spind_update.grants', grants, true);
END $$;

\ir ../api/all.sql

DO $$
DECLARE
    obsolete text[];
    remaining text[];
    object text;
BEGIN
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron') THEN
        UPDATE cron.job SET command = 'SELECT spind_internal.spind_discover(label => ' || substr(command, length(old) + 1)
        FROM (VALUES ('SELECT pg_catalog.count(*) FROM @extschema@.spind_discover(label => ')) AS start (old)
        WHERE database = current_database() AND starts_with(command, old) AND command ~ ' UTC [*]/$';
    END IF;

    -- All else that was in the user's schema goes.  Nothing cascades, so a user's object that
    -- depends on one of these stops the update.  The name spind_recount was an internal function's.
    obsolete := ARRAY['TABLE spind_internal.spind_decision',
                      'FUNCTION @extschema@.spind_recount(@extschema@.spind_relationship)'] || ARRAY(
        SELECT format('%s %s', replace(type, 'composite ', ''), identity)
        FROM pg_depend JOIN pg_extension e ON e.oid = refobjid, pg_identify_object(classid, objid, 0)
        WHERE deptype = 'e' AND extname = 'spind' AND schema <> 'spind_internal' AND identity !~ '[]]$'
          AND NOT EXISTS (SELECT FROM pg_type WHERE classid = tableoid AND oid = objid AND typrelid IN (
                              SELECT oid FROM pg_class WHERE relkind <> 'c'))
          AND substring(identity FROM '[.]spind_([a-z_]+)(?:[(].*)?$') <> ALL ('{
              accept, as_jsonb, changes, check, ddl, decision, decisions, declare, discover, domains, explain,
              export, fix_sql, fk_suggestions, history, import, index, inds, joinable, may_read, metrics, orphans,
              placeholders, progress, recount, reject, relationship_ids, retract, runs, schedule, schedules, search,
              search_table, similar, sketches, skipped, undo_sql, unresolved, unschedule}')
        ORDER BY objid DESC);
    WHILE obsolete <> '{}' LOOP
        remaining := '{}';
        FOREACH object IN ARRAY obsolete LOOP
            BEGIN
                EXECUTE 'DROP ' || object;
            EXCEPTION WHEN dependent_objects_still_exist THEN
                remaining := remaining || object;
            END;
        END LOOP;
        IF remaining = obsolete THEN
            EXECUTE 'DROP ' || remaining[1];
        END IF;
        obsolete := remaining;
    END LOOP;
END $$;

-- Those who could read the table of runs can read the view.
SELECT set_config('spind_update.readers',
                  string_agg(CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', '), true)
FROM pg_class, aclexplode(relacl) WHERE oid = 'spind_internal.runs'::regclass AND privilege_type = 'SELECT';

\ir ../catalog/protection.sql

DO $$
DECLARE
    reader text;
BEGIN
    FOR reader IN SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
                  FROM pg_class, aclexplode(relacl)
                  WHERE oid = '@extschema@.spind_fk_suggestions'::regclass AND privilege_type = 'SELECT' LOOP
        EXECUTE 'GRANT SELECT ON @extschema@.spind_unresolved, @extschema@.spind_metrics TO ' || reader;
    END LOOP;
    EXECUTE 'GRANT SELECT ON @extschema@.spind_runs TO ' || current_setting('spind_update.readers');
    -- The second form of spind_export is for those who may call the first.
    REVOKE EXECUTE ON FUNCTION @extschema@.spind_export(text, bigint[], regclass, text) FROM PUBLIC;
    FOR reader IN SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
                  FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner)))
                  WHERE oid = '@extschema@.spind_export(text, text, regclass)'::regprocedure LOOP
        EXECUTE 'GRANT EXECUTE ON FUNCTION @extschema@.spind_export(text, bigint[], regclass, text) TO ' || reader;
    END LOOP;
    EXECUTE current_setting('spind_update.grants');
END $$;
