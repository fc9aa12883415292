-- The runs and their results.  src/core/app/reader.h says who may see what.

CREATE OR REPLACE FUNCTION @extschema@.spind_may_read(rel oid, attnums smallint[]) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_may_read(oid, smallint[]) IS 'whether the current role may read every row of these columns';

CREATE OR REPLACE FUNCTION spind_internal.open_runs() RETURNS TABLE (run_id bigint, label text)
LANGUAGE c STABLE ROWS 5 AS 'MODULE_PATHNAME', 'spind_list_open_runs';
COMMENT ON FUNCTION spind_internal.open_runs IS 'the current runs whose scores the current role may see';

DROP POLICY IF EXISTS spind_own ON spind_internal.runs;
CREATE POLICY spind_own ON spind_internal.runs FOR SELECT USING (pg_has_role(role::oid, 'USAGE'));

DROP POLICY IF EXISTS spind_own ON @extschema@.spind_skipped;
CREATE POLICY spind_own ON @extschema@.spind_skipped FOR SELECT
    USING (run_id IN (SELECT run_id FROM spind_internal.runs));

DROP POLICY IF EXISTS spind_readable ON @extschema@.spind_inds;
CREATE POLICY spind_readable ON @extschema@.spind_inds FOR SELECT
    USING (run_id IN (SELECT run_id FROM spind_internal.open_runs())
           AND @extschema@.spind_may_read(dep_relid, dep_attnums)
           AND @extschema@.spind_may_read(ref_relid, ref_attnums));

-- It is a view because a publication would refuse, or send on, a DELETE from the table.
CREATE OR REPLACE VIEW @extschema@.spind_runs WITH (security_invoker) AS
SELECT *, coalesce((counters ->> 'rows_reused')::bigint, 0) AS rows_reused FROM spind_internal.runs;
COMMENT ON VIEW @extschema@.spind_runs IS 'one row per stored run of spind_discover';
COMMENT ON COLUMN @extschema@.spind_runs.is_current IS 'whether this is the newest run of its label and role';
COMMENT ON COLUMN @extschema@.spind_runs.rows_reused IS 'the rows that came from the cache, beside those read';
COMMENT ON COLUMN @extschema@.spind_runs.workers IS 'the most background workers that took part in one phase';
COMMENT ON COLUMN @extschema@.spind_runs.temp_bytes IS 'the peak size of the temporary files';
COMMENT ON COLUMN @extschema@.spind_runs.candidates IS 'candidates per level, from arity 1';
COMMENT ON COLUMN @extschema@.spind_runs.results IS 'results per level, from arity 1';
COMMENT ON COLUMN @extschema@.spind_runs.complete_arity IS
    'no dependency up to this arity was missed; NULL when nothing was left unsearched';
COMMENT ON COLUMN @extschema@.spind_runs.counters IS 'work done, for tuning: chunks, merge passes and the like';

CREATE OR REPLACE FUNCTION spind_internal.delete_run() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'spind_delete_run';
COMMENT ON FUNCTION spind_internal.delete_run IS 'deletes a run with its results and history';

CREATE OR REPLACE TRIGGER spind_delete INSTEAD OF INSERT OR UPDATE OR DELETE ON @extschema@.spind_runs
FOR EACH ROW EXECUTE FUNCTION spind_internal.delete_run();
