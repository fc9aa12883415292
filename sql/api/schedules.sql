-- Whether the scheduled runs have run.

-- It is text, since the command runs it in pg_cron's database, which need not have spind.  pg_cron's
-- policies leave each role its own jobs.  A role can write any command, so nothing read from one may
-- raise an error.
CREATE OR REPLACE FUNCTION spind_internal.jobs_query() RETURNS text
LANGUAGE sql IMMUTABLE
RETURN $$
    SELECT job.jobid AS job_id, replace(replace(part[1], E'\'\'', E'\''), E'\\\\', E'\\') AS label,
           job.database, job.username AS role, job.schedule, job.active AS is_active,
           substring(job.command FROM '/[*] scheduled ([-0-9 :]{19}) UTC [*]/$') AS scheduled_at,
           attempt.status AS outcome, coalesce(attempt.start_time, attempt.end_time) AS started_at,
           attempt.return_message AS message, success.end_time AS succeeded_at,
           (SELECT count(*) FROM cron.job_run_details d
            WHERE d.jobid = job.jobid AND d.status = 'failed' AND d.runid > coalesce(success.runid, 0)) AS failures
    FROM cron.job
    CROSS JOIN regexp_match(job.command, '[.]spind_discover[(]label => E?''((?:[^'']|'''')*)''') AS part
    LEFT JOIN LATERAL (SELECT * FROM cron.job_run_details d WHERE d.jobid = job.jobid
                       ORDER BY d.runid DESC LIMIT 1) AS attempt ON true
    LEFT JOIN LATERAL (SELECT * FROM cron.job_run_details d WHERE d.jobid = job.jobid AND d.status = 'succeeded'
                       ORDER BY d.runid DESC LIMIT 1) AS success ON true
    WHERE part IS NOT NULL $$;
COMMENT ON FUNCTION spind_internal.jobs_query() IS 'the query for the jobs of spind_schedule';

CREATE OR REPLACE FUNCTION spind_internal.jobs(fetched jsonb DEFAULT NULL)
RETURNS TABLE (job_id bigint, label text, database text, role text, schedule text, is_active boolean,
               scheduled_at text, outcome text, started_at timestamptz, message text,
               succeeded_at timestamptz, failures bigint)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF fetched IS NOT NULL THEN
        RETURN QUERY SELECT * FROM jsonb_to_recordset(fetched) AS job (
            job_id bigint, label text, database text, role text, schedule text, is_active boolean, scheduled_at text,
            outcome text, started_at timestamptz, message text, succeeded_at timestamptz, failures bigint);
    ELSIF EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron')
          AND has_schema_privilege(to_regnamespace('cron'), 'USAGE') THEN
        RETURN QUERY EXECUTE spind_internal.jobs_query();
    END IF;
END $$;
COMMENT ON FUNCTION spind_internal.jobs(jsonb) IS
    'the jobs of spind_schedule, each with its last attempt: those here, or those that were fetched';

-- A job has two minutes to start.  A run by hand under the same label makes up for a lost one.
-- Of a job in another database, only pg_cron's log is known.
CREATE OR REPLACE FUNCTION spind_internal.list_schedules(fetched jsonb)
RETURNS TABLE (label text, schedule text, status text, last_success timestamptz, last_attempt timestamptz,
               last_due timestamptz, error text, database text, role text, job_id bigint, failures bigint)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
SELECT job.label, job.schedule, judged.status,
       coalesce(run.finished_at, job.succeeded_at) AS last_success,
       job.started_at AS last_attempt, due AS last_due,
       CASE WHEN judged.status = 'failed' THEN rtrim(job.message, E'\n') END AS error,
       job.database, job.role, job.job_id, CASE WHEN judged.status = 'failed' THEN job.failures ELSE 0 END
FROM spind_internal.jobs(fetched) job
CROSS JOIN spind_internal.cron_settings() cron
CROSS JOIN spind_internal.last_due(job.schedule, now() - interval '2 minutes', cron.time_zone) AS due
LEFT JOIN spind_internal.runs run
       ON run.is_current AND run.label = job.label AND pg_get_userbyid(run.role) = job.role
      AND job.database = current_database()
CROSS JOIN LATERAL (SELECT CASE
    WHEN NOT job.is_active THEN 'paused'
    WHEN job.database <> current_database() AND NOT cron.logs_runs THEN 'unknown'
    WHEN job.outcome NOT IN ('succeeded', 'failed') AND cron.database IS NOT NULL THEN 'running'
    WHEN job.outcome = 'failed' AND job.started_at IS NULL THEN 'failed'
    WHEN due > coalesce(greatest(job.started_at, run.finished_at), '-infinity')
         AND to_char(timezone('UTC', due), 'YYYY-MM-DD HH24:MI:SS')
             > coalesce(job.scheduled_at, '') COLLATE "C" THEN 'missed'
    WHEN job.outcome = 'failed' AND (run.started_at > job.started_at) IS NOT TRUE THEN 'failed'
    WHEN job.outcome IS NULL AND run.run_id IS NULL THEN 'waiting'
    ELSE 'ok' END) AS judged (status)
ORDER BY job.database, job.label, job.role $$;
COMMENT ON FUNCTION spind_internal.list_schedules IS 'what spind_schedules shows';

CREATE OR REPLACE VIEW @extschema@.spind_schedules WITH (security_invoker) AS
SELECT label, schedule, status, last_success, last_attempt, last_due, error, database, role, job_id
FROM spind_internal.list_schedules(NULL);
COMMENT ON VIEW @extschema@.spind_schedules IS 'the scheduled runs, and whether the last of each took place';
COMMENT ON COLUMN @extschema@.spind_schedules.status IS 'ok, failed, missed, running, waiting, paused or unknown';
COMMENT ON COLUMN @extschema@.spind_schedules.last_due IS 'NULL for a schedule that names no times of day';
