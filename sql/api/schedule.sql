-- Scheduled runs.  The job in cron.job is the only record of a schedule, so pg_cron's own
-- privileges and dumps apply.  Everything here runs as the caller.

CREATE OR REPLACE FUNCTION spind_internal.digest(value text) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN encode(sha256(convert_to(value, CASE getdatabaseencoding() WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END)),
              'hex');
COMMENT ON FUNCTION spind_internal.digest(text) IS 'stands for the end of a name that is too long';

-- A job names this, not the user's schema, whose owner could put another function in its place.
CREATE OR REPLACE FUNCTION spind_internal.spind_discover(
    schemas text[], threshold float8 DEFAULT 0.9, max_arity integer DEFAULT NULL, search text DEFAULT 'auto',
    nulls text DEFAULT 'ignore', duplicates text DEFAULT 'aware', compare text DEFAULT 'value',
    tables regclass[] DEFAULT NULL, exclude text[] DEFAULT NULL, include_empty boolean DEFAULT false,
    nested boolean DEFAULT false, label text DEFAULT NULL, store boolean DEFAULT true, cache_limit text DEFAULT NULL
) RETURNS bigint
LANGUAGE sql
BEGIN ATOMIC
    SELECT set_config('spind.cache_limit', cache_limit, true) WHERE cache_limit IS NOT NULL;
    SELECT count(*) FROM @extschema@.spind_discover(schemas, threshold, max_arity, search, "nulls", duplicates,
                                                    compare, tables, exclude, include_empty, "nested", label, store);
END;
COMMENT ON FUNCTION spind_internal.spind_discover IS 'what a scheduled job calls; returns the number of results';

-- pg_cron cuts a name at 63 bytes, and wants it unique per role across all databases.
CREATE OR REPLACE FUNCTION spind_internal.job_name(label text) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT CASE WHEN whole::name::text = whole THEN whole
                    ELSE (SELECT cut FROM generate_series(54, 1, -1) kept,
                                          concat(left(whole, kept), ' ', left(spind_internal.digest(whole), 8)) cut
                          WHERE cut::name::text = cut ORDER BY kept DESC LIMIT 1) END
        FROM format('spind %I: %s', current_database(), label) AS whole);
COMMENT ON FUNCTION spind_internal.job_name(text) IS 'the name of the job that has this label';

-- elsewhere is the statement that does the same from pg_cron's own database.
CREATE OR REPLACE FUNCTION spind_internal.need_cron(elsewhere text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    home text := (spind_internal.cron_settings()).database;
    load_it text := format('dd pg_cron to shared_preload_libraries and set cron.database_name = %L in '
                           'postgresql.conf, restart the server, and run CREATE EXTENSION pg_cron.',
                           current_database());
BEGIN
    IF home IS NULL AND NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pg_cron') THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'pg_cron is not installed on this server',
            HINT = format('Install it (on Debian: apt install postgresql-%s-cron). Then a%s',
                          current_setting('server_version_num')::integer / 10000, load_it);
    ELSIF home IS NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'pg_cron is not loaded', HINT = 'A' || load_it;
    ELSIF home <> current_database() THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('pg_cron keeps its jobs in database "%s", not in "%s"', home, current_database()),
            DETAIL = 'The commands "spind schedule" and "spind unschedule" connect to both.',
            HINT = format('As a superuser, run this in database "%s": %s', home, elsewhere);
    ELSIF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron') THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'extension "pg_cron" has not been created in this database',
            HINT = 'As a superuser, run: CREATE EXTENSION pg_cron;';
    ELSIF NOT has_schema_privilege('cron', 'USAGE') THEN
        RAISE insufficient_privilege USING
            MESSAGE = 'permission denied to use pg_cron',
            HINT = format('As a superuser, run: GRANT USAGE ON SCHEMA cron TO %I;', current_user);
    END IF;
END $$;
COMMENT ON FUNCTION spind_internal.need_cron(text) IS
    'an error with the step to take, unless the caller can use pg_cron here';

CREATE OR REPLACE FUNCTION spind_internal.schedule_label(names text[]) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT CASE WHEN octet_length(joined) <= 240 THEN joined
                    ELSE left(joined, 40) || '... ' || left(spind_internal.digest(joined), 16) END
               || ' nightly'
        FROM (SELECT coalesce(string_agg(DISTINCT name COLLATE "C", ',' ORDER BY name COLLATE "C"), '{}')
              FROM unnest(names) name) AS listed (joined));
COMMENT ON FUNCTION spind_internal.schedule_label(text[]) IS 'the default label of a scheduled run';

-- The command asks for this too, and takes it to pg_cron's database.
CREATE OR REPLACE FUNCTION spind_internal.job_for(
    schedule text, schemas text[], threshold float8, max_arity integer, search text, nulls text, duplicates text,
    compare text, tables regclass[], exclude text[], include_empty boolean, nested boolean, label text, store boolean,
    cache_limit text
) RETURNS TABLE (job_name text, job_schedule text, job_command text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET extra_float_digits = 1
SET client_min_messages = error AS $$
#variable_conflict use_variable
DECLARE
    table_names text[];
    own_limit text;
BEGIN
    -- pg_cron ignores a sixth field, and would read "0 0 3 * * *" as once a month.
    schedule := lower(btrim(regexp_replace(schedule, '[[:space:]]+', ' ', 'g')) COLLATE "C");
    IF (schedule ~ '^(@[a-z]+|[0-9]+ seconds?|[^ ]+( [^ ]+){4})$') IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = coalesce('invalid schedule: "' || schedule || '"', 'schedule must not be null'),
            HINT = 'Give minute, hour, day, month and weekday: ''0 3 * * *'' is every day at 03:00.';
    END IF;
    IF spind_internal.last_due(schedule, localtimestamp) = '-infinity' THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('schedule "%s" names no time that ever comes', schedule),
            HINT = 'The fields are minute, hour, day, month and weekday, and a range must ascend.';
    END IF;
    IF store IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a scheduled run must store its results';
    END IF;
    -- A run that excludes every table finds a bad argument now, rather than in the night.
    PERFORM spind_internal.spind_discover(schemas, threshold, max_arity, search, nulls, duplicates, compare,
                                       tables, ARRAY(SELECT unnest(exclude)) || '%'::text, include_empty,
                                       nested, label, false);
    IF cache_limit IS NOT NULL THEN
        own_limit := current_setting('spind.cache_limit');
        cache_limit := set_config('spind.cache_limit', cache_limit, true);
        PERFORM set_config('spind.cache_limit', own_limit, true);
    END IF;
    IF tables IS NOT NULL THEN
        IF EXISTS (SELECT FROM pg_class WHERE oid = ANY (tables) AND relpersistence = 't') THEN
            RAISE feature_not_supported USING MESSAGE = 'a scheduled run cannot read temporary tables';
        END IF;
        table_names := ARRAY(SELECT format('%s.%I', relnamespace::regnamespace, relname)
                             FROM unnest(tables) rel JOIN pg_class ON oid = rel);
    END IF;
    label := coalesce(label, spind_internal.schedule_label(coalesce(table_names, schemas)));

    -- jobs() reads the label and the time back.
    SELECT format('SELECT spind_internal.spind_discover(label => %L, %s) /* scheduled %s */',
                  label, string_agg(name || ' => ' || value, ', '),
                  to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS "UTC"'))
    INTO job_command
    FROM (VALUES ('schemas', quote_literal(CASE WHEN tables IS NULL THEN schemas ELSE '{}' END)),
                 ('tables', quote_literal(table_names)),
                 ('threshold', nullif(threshold, 0.9)::text),
                 ('max_arity', max_arity::text),
                 ('search', quote_literal(nullif(search, 'auto'))),
                 ('nulls', quote_literal(nullif(nulls, 'ignore'))),
                 ('duplicates', quote_literal(nullif(duplicates, 'aware'))),
                 ('compare', quote_literal(nullif(compare, 'value'))),
                 ('exclude', quote_literal(exclude)),
                 ('include_empty', nullif(include_empty, false)::text),
                 ('nested', nullif(nested, false)::text),
                 ('cache_limit', quote_literal(cache_limit))) AS argument (name, value);

    job_name := spind_internal.job_name(label);
    job_schedule := schedule;
    RETURN NEXT;
END $$;
COMMENT ON FUNCTION spind_internal.job_for IS 'checks the arguments of spind_schedule, and writes its job';

CREATE OR REPLACE FUNCTION @extschema@.spind_schedule(
    schedule      text,
    schemas       text[],
    threshold     float8     DEFAULT 0.9,
    max_arity     integer    DEFAULT NULL,
    search        text       DEFAULT 'auto',
    nulls         text       DEFAULT 'ignore',
    duplicates    text       DEFAULT 'aware',
    compare       text       DEFAULT 'value',
    tables        regclass[] DEFAULT NULL,
    exclude       text[]     DEFAULT NULL,
    include_empty boolean    DEFAULT false,
    nested        boolean    DEFAULT false,
    label         text       DEFAULT NULL,
    store         boolean    DEFAULT true,
    cache_limit   text       DEFAULT NULL
) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job record;
BEGIN
    SELECT * INTO job FROM spind_internal.job_for(schedule, schemas, threshold, max_arity, search, "nulls", duplicates,
                                                  compare, tables, exclude, include_empty, "nested", label, store,
                                                  cache_limit);
    PERFORM spind_internal.need_cron(format(
        'CREATE EXTENSION IF NOT EXISTS pg_cron; SELECT cron.schedule_in_database(%L, %L, %L, %L, %L);',
        job.job_name, job.job_schedule, job.job_command, current_database(), current_user));
    RETURN cron.schedule(job.job_name, job.job_schedule, job.job_command);
END $$;
COMMENT ON FUNCTION @extschema@.spind_schedule(text, text[], float8, integer, text, text, text, text, regclass[],
                                   text[], boolean, boolean, text, boolean, text) IS
    'have pg_cron run spind_discover on several schemas; returns the id of the job';

CREATE OR REPLACE FUNCTION @extschema@.spind_schedule(
    schedule      text,
    schema        text       DEFAULT pg_catalog.current_schema(),
    threshold     float8     DEFAULT 0.9,
    max_arity     integer    DEFAULT NULL,
    search        text       DEFAULT 'auto',
    nulls         text       DEFAULT 'ignore',
    duplicates    text       DEFAULT 'aware',
    compare       text       DEFAULT 'value',
    tables        regclass[] DEFAULT NULL,
    exclude       text[]     DEFAULT NULL,
    include_empty boolean    DEFAULT false,
    nested        boolean    DEFAULT false,
    label         text       DEFAULT NULL,
    store         boolean    DEFAULT true,
    cache_limit   text       DEFAULT NULL
) RETURNS bigint
LANGUAGE sql SET search_path = pg_catalog, pg_temp
RETURN @extschema@.spind_schedule(schedule, nullif(ARRAY[schema], '{NULL}'), threshold, max_arity, search, "nulls",
                      duplicates, compare, tables, exclude, include_empty, "nested", label, store, cache_limit);
COMMENT ON FUNCTION @extschema@.spind_schedule(text, text, float8, integer, text, text, text, text, regclass[],
                                   text[], boolean, boolean, text, boolean, text) IS
    'have pg_cron run spind_discover; a second call with the same label updates the job';

CREATE OR REPLACE FUNCTION @extschema@.spind_unschedule(label text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job_name text := spind_internal.job_name(label);
BEGIN
    IF label IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'label must not be null';
    END IF;
    PERFORM spind_internal.need_cron(format(
        'SELECT cron.unschedule(jobid) FROM cron.job WHERE jobname = %L AND username = %L;',
        job_name, current_user));
    PERFORM cron.unschedule(job.job_id) FROM spind_internal.jobs() job
    WHERE (job.label, job.role, job.database) = (spind_unschedule.label, current_user, current_database());
    IF NOT FOUND THEN
        RAISE undefined_object USING
            MESSAGE = format('role "%s" has no run scheduled under label "%s"', current_user, label),
            HINT = coalesce('It has these: ' || (SELECT string_agg(quote_literal(job.label), ', ' ORDER BY job_id)
                                                 FROM spind_internal.jobs() job
                                                 WHERE job.role = current_user
                                                   AND job.database = current_database()) || '.',
                            'spind_schedules lists the scheduled runs.');
    END IF;
END $$;
COMMENT ON FUNCTION @extschema@.spind_unschedule(text) IS 'remove a scheduled run; its results stay';
