
-- Live runs, in every database.  As in the server's own progress views, everyone sees that a run
-- exists, and its details are null unless pg_stat_activity would show its query.

CREATE FUNCTION spind_live_runs(OUT pid integer, OUT started_at timestamptz, OUT phase text,
                                OUT arity integer, OUT work_done bigint, OUT work_total bigint)
RETURNS SETOF record
LANGUAGE c STABLE PARALLEL RESTRICTED ROWS 2 AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION spind_live_runs() IS 'internal: what the leaders of live runs report';

CREATE VIEW spind_progress WITH (security_invoker) AS
SELECT pid, a.datname, a.usename, run.started_at, run.phase, run.arity, run.work_done, run.work_total,
       run.work_done::float8 / run.work_total AS share_done,
       CASE WHEN run.phase IS NOT NULL THEN
           (SELECT count(*)::integer FROM pg_stat_activity w WHERE w.leader_pid = run.pid)
       END AS workers
FROM spind_live_runs() run JOIN pg_stat_activity a USING (pid);
COMMENT ON VIEW spind_progress IS 'one row per live run of spind_discover';
COMMENT ON COLUMN spind_progress.arity IS 'the level that is being searched';
COMMENT ON COLUMN spind_progress.work_total IS
    'the tasks of the current step of the phase; NULL while it has none that can be counted';
COMMENT ON COLUMN spind_progress.workers IS 'the background workers that are taking part now';
GRANT SELECT ON spind_progress TO PUBLIC;
