-- Scripts that add a key, repair its orphans, and undo both.  They are text until the user runs them.

CREATE OR REPLACE FUNCTION @extschema@.spind_ddl(
    id bigint, on_delete text DEFAULT NULL, deferred boolean DEFAULT NULL, with_index boolean DEFAULT true)
RETURNS TABLE (step integer, sql text, lock text, note text)
LANGUAGE c STABLE ROWS 8 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_ddl(bigint, text, boolean, boolean) IS
    'the statements still needed for a valid foreign key; run them in order with autocommit on';

CREATE OR REPLACE FUNCTION @extschema@.spind_fix_sql(id bigint, strategy text)
RETURNS TABLE (step integer, sql text, lock text, note text)
LANGUAGE c STABLE ROWS 8 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_fix_sql(bigint, text) IS
    'a script that repairs the orphans by correct, set_null, delete or insert_parent, and saves what it changes';

CREATE OR REPLACE FUNCTION @extschema@.spind_undo_sql(id bigint)
RETURNS TABLE (step integer, sql text, lock text, note text)
LANGUAGE c STABLE ROWS 8 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_undo_sql(bigint) IS
    'a script that undoes what the plan and the repairs of a suggestion have done';

CREATE OR REPLACE FUNCTION @extschema@.spind_recount(id bigint)
RETURNS TABLE (total bigint, orphan_rows bigint, placeholder_rows bigint, deleted_orphan_rows bigint)
LANGUAGE c ROWS 1 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_recount(bigint) IS
    'count the orphans of one suggestion, and bring its status up to date';
