-- Decisions.  Each role has at most one for a relationship.

CREATE OR REPLACE FUNCTION @extschema@.spind_accept(id bigint, note text DEFAULT NULL) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_accept(bigint, text) IS 'records that a suggested relationship is real';

CREATE OR REPLACE FUNCTION @extschema@.spind_reject(id bigint, note text DEFAULT NULL) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_reject(bigint, text) IS
    'records that a suggestion is wrong, which hides it from spind_fk_suggestions';

CREATE OR REPLACE FUNCTION @extschema@.spind_declare(
    dep regclass, dep_columns text[], ref regclass, ref_columns text[] DEFAULT NULL, note text DEFAULT NULL)
RETURNS bigint
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_declare(regclass, text[], regclass, text[], text) IS
    'records a relationship that no run suggested, and returns its id';

CREATE OR REPLACE FUNCTION @extschema@.spind_retract(id bigint) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_retract(bigint) IS 'takes back the current role''s decision';

CREATE OR REPLACE FUNCTION @extschema@.spind_import(decisions text) RETURNS bigint
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_import(text) IS
    'records all or none of the decisions of spind_export(''decisions''), by name, and returns how many';

CREATE OR REPLACE FUNCTION spind_internal.list_decisions()
RETURNS TABLE (id bigint, decision text, dep_schema text, dep_table text, dep_columns text[],
               ref_schema text, ref_table text, ref_columns text[], has_condition boolean,
               decided_by text, decided_at timestamptz, for_everyone boolean, note text, condition text)
LANGUAGE c STABLE ROWS 100 AS 'MODULE_PATHNAME', 'spind_list_decisions';
COMMENT ON FUNCTION spind_internal.list_decisions IS 'what spind_decisions shows';

CREATE OR REPLACE VIEW @extschema@.spind_decisions WITH (security_invoker) AS
SELECT * FROM spind_internal.list_decisions();
COMMENT ON VIEW @extschema@.spind_decisions IS 'who accepted, rejected or declared a relationship, when and why';
COMMENT ON COLUMN @extschema@.spind_decisions.for_everyone IS
    'whether it was made with the rights of the dependent table''s owner, and so counts for all roles';
COMMENT ON COLUMN @extschema@.spind_decisions.condition IS
    'NULL also where the current role may not read both sides';
