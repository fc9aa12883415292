-- Suggestions, and what to do about them.  None of these changes a user's table.

CREATE OR REPLACE FUNCTION spind_internal.list_suggestions()
RETURNS TABLE (id bigint, label text, dep_schema text, dep_table text, dep_columns text[],
               ref_schema text, ref_table text, ref_columns text[], condition text,
               score float8, confidence text, coverage float8, orphan_rows bigint, placeholder_rows bigint,
               status text, reasons text[], decision text, run_id bigint, deleted_orphan_rows bigint,
               null_rows bigint, is_broken boolean)
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'spind_list_suggestions';
COMMENT ON FUNCTION spind_internal.list_suggestions IS 'what spind_fk_suggestions shows';

CREATE OR REPLACE VIEW @extschema@.spind_fk_suggestions WITH (security_invoker) AS
SELECT * FROM spind_internal.list_suggestions();
COMMENT ON VIEW @extschema@.spind_fk_suggestions IS
    'the relationships that look like foreign keys and that no constraint keeps whole; the broken first';
COMMENT ON COLUMN @extschema@.spind_fk_suggestions.id IS 'the same for the same relationship from run to run';
COMMENT ON COLUMN @extschema@.spind_fk_suggestions.condition IS
    'the predicate on the dependent table under which the relationship holds';
COMMENT ON COLUMN @extschema@.spind_fk_suggestions.score IS
    'NULL for a role that did not make the run and may not read all that it read';
COMMENT ON COLUMN @extschema@.spind_fk_suggestions.orphan_rows IS
    'rows with no parent in the newest run or check, placeholders aside';
COMMENT ON COLUMN @extschema@.spind_fk_suggestions.status IS
    'ready, needs_cleanup, blocked, monitor_only or not_validated';
COMMENT ON COLUMN @extschema@.spind_fk_suggestions.decision IS 'accepted, declared or NULL';
COMMENT ON COLUMN @extschema@.spind_fk_suggestions.deleted_orphan_rows IS
    'soft-deleted rows with no parent, which also block the constraint; NULL for other suggestions';
COMMENT ON COLUMN @extschema@.spind_fk_suggestions.null_rows IS 'rows that need no parent, since they have a null';
COMMENT ON COLUMN @extschema@.spind_fk_suggestions.is_broken IS
    'whether it has more orphans than the threshold allows, or any under a valid constraint';

CREATE OR REPLACE FUNCTION spind_internal.list_unresolved()
RETURNS TABLE (label text, dep_schema text, dep_table text, dep_columns text[], reason text, run_id bigint)
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'spind_list_unresolved';
COMMENT ON FUNCTION spind_internal.list_unresolved IS 'what spind_unresolved shows';

CREATE OR REPLACE VIEW @extschema@.spind_unresolved WITH (security_invoker) AS
SELECT * FROM spind_internal.list_unresolved();
COMMENT ON VIEW @extschema@.spind_unresolved IS 'the columns that look like references and have no suggestion, and why';

CREATE OR REPLACE FUNCTION @extschema@.spind_explain(
    dep regclass, dep_columns text[], ref regclass DEFAULT NULL, ref_columns text[] DEFAULT NULL)
RETURNS TABLE (id bigint, verdict text, parent text, condition text, score float8, coverage float8,
               orphan_rows bigint, placeholder_rows bigint, reasons text[])
LANGUAGE c STABLE ROWS 4 AS 'MODULE_PATHNAME', 'spind_explain_columns';
COMMENT ON FUNCTION @extschema@.spind_explain(regclass, text[], regclass, text[]) IS
    'the evidence for the parent of some columns and for its runners-up, or why there is none';

CREATE OR REPLACE FUNCTION @extschema@.spind_explain(id bigint)
RETURNS TABLE (id bigint, verdict text, parent text, condition text, score float8, coverage float8,
               orphan_rows bigint, placeholder_rows bigint, reasons text[])
LANGUAGE c STABLE ROWS 4 AS 'MODULE_PATHNAME', 'spind_explain_id';
COMMENT ON FUNCTION @extschema@.spind_explain(bigint) IS 'the evidence for a suggestion and for its runners-up';

CREATE OR REPLACE FUNCTION @extschema@.spind_orphans(
    id bigint, max_rows integer DEFAULT 100, all_rows boolean DEFAULT false)
RETURNS TABLE (value text, rows bigint, kind text)
LANGUAGE c STABLE ROWS 100 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_orphans(bigint, integer, boolean) IS
    'the dependent values that have no parent now; all_rows takes in the soft-deleted rows';

CREATE OR REPLACE FUNCTION @extschema@.spind_export(
    format text, label text DEFAULT NULL, around regclass DEFAULT NULL) RETURNS text
LANGUAGE c STABLE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_export(text, text, regclass) IS
    'the results as a migration (sql, sql_transaction, sql_down, rails, django, alembic), '
    'or as decisions, json, mermaid, dot, dbml, dbt, tbls or metanome';

-- With around in the same place, untyped arguments choose the first form.
CREATE OR REPLACE FUNCTION @extschema@.spind_export(
    format text, ids bigint[], around regclass DEFAULT NULL, label text DEFAULT NULL) RETURNS text
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'spind_export_ids';
COMMENT ON FUNCTION @extschema@.spind_export(text, bigint[], regclass, text) IS
    'the same for just these suggestions';

-- The queries that spind prints name the first, and those that it runs the second.
CREATE OR REPLACE FUNCTION @extschema@.spind_as_jsonb(document json) RETURNS jsonb
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_as_jsonb(json) IS 'a json value as jsonb; NULL where the cast would fail';

CREATE OR REPLACE FUNCTION spind_internal.as_jsonb(document json) RETURNS jsonb
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'spind_as_jsonb';
COMMENT ON FUNCTION spind_internal.as_jsonb IS 'the same as spind_as_jsonb';
