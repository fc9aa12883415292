\echo Use "CREATE EXTENSION spind" to load this file. \quit

\ir schema.sql
\ir tables.sql
\ir ../api/all.sql
\ir protection.sql

-- An update leaves these as the DBA has set them.
GRANT SELECT ON @extschema@.spind_inds, @extschema@.spind_runs, @extschema@.spind_skipped,
    @extschema@.spind_progress, @extschema@.spind_fk_suggestions, @extschema@.spind_decisions,
    @extschema@.spind_history, @extschema@.spind_changes, @extschema@.spind_schedules,
    @extschema@.spind_sketches, @extschema@.spind_domains, @extschema@.spind_unresolved,
    @extschema@.spind_metrics TO PUBLIC;
