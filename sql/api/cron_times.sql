-- When a job was due.  pg_cron records what it started, but not what it should have started.

CREATE OR REPLACE FUNCTION spind_internal.cron_values(field text, lowest integer, highest integer, names text[] DEFAULT '{}')
RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    item text;
    part text[];
    matched integer[] := '{}';
BEGIN
    FOR i IN 1 .. cardinality(names) LOOP
        field := replace(field, names[i], (lowest + i - 1)::text);
    END LOOP;
    FOREACH item IN ARRAY string_to_array(replace(field, '*', lowest || '-' || highest), ',') LOOP
        part := regexp_match(item, '^([0-9]{1,2})(?:-([0-9]{1,2})(?:/0*([1-9][0-9]?))?)?$');
        IF part IS NULL THEN
            RETURN NULL;
        END IF;
        matched := matched || ARRAY(SELECT generate_series(
            part[1]::integer, coalesce(part[2], part[1])::integer, coalesce(part[3], '1')::integer));
    END LOOP;
    RETURN matched;
END $$;
COMMENT ON FUNCTION spind_internal.cron_values(text, integer, integer, text[]) IS
    'the values that one field of a schedule matches; NULL if it is not understood';

-- As in cron, a day must match both of its fields if either starts with a star, and else only one.
CREATE OR REPLACE FUNCTION spind_internal.last_due(schedule text, until timestamp) RETURNS timestamp
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    field text[] := regexp_split_to_array(CASE lower(btrim(schedule))
        WHEN '@hourly' THEN '0 * * * *' WHEN '@daily' THEN '0 0 * * *' WHEN '@midnight' THEN '0 0 * * *'
        WHEN '@weekly' THEN '0 0 * * 0' WHEN '@monthly' THEN '0 0 1 * *' WHEN '@yearly' THEN '0 0 1 1 *'
        WHEN '@annually' THEN '0 0 1 1 *' ELSE lower(btrim(schedule)) END, '[[:space:]]+');
    minutes integer[];
    hours integer[];
    days integer[];
    months integer[];
    weekdays integer[];
    day date;
    due timestamp;
    leap_cycle CONSTANT integer := 4 * 366;
BEGIN
    IF cardinality(field) <> 5 THEN
        RETURN NULL;
    END IF;
    minutes := spind_internal.cron_values(field[1], 0, 59);
    hours := spind_internal.cron_values(field[2], 0, 23);
    days := spind_internal.cron_values(field[3], 1, 31);
    months := spind_internal.cron_values(field[4], 1, 12,
                                            '{jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec}'::text[]);
    weekdays := spind_internal.cron_values(field[5], 0, 7, '{sun,mon,tue,wed,thu,fri,sat}'::text[]);
    IF num_nulls(minutes, hours, days, months, weekdays) > 0 THEN
        RETURN NULL;
    END IF;

    FOR age IN 0 .. leap_cycle LOOP
        day := until::date - age;
        CONTINUE WHEN extract(month FROM day) <> ALL (months)
            OR (extract(day FROM day) = ANY (days))::integer
               + (ARRAY[extract(dow FROM day), extract(isodow FROM day)]::integer[] && weekdays)::integer
               < CASE WHEN '*' IN (left(field[3], 1), left(field[5], 1)) THEN 2 ELSE 1 END;
        SELECT max(moment) INTO due
        FROM unnest(hours) h, unnest(minutes) m,
             LATERAL (SELECT day + make_interval(hours => h, mins => m)) AS timed (moment)
        WHERE moment <= until;
        EXIT WHEN due IS NOT NULL;
    END LOOP;
    RETURN coalesce(due, '-infinity');
END $$;
COMMENT ON FUNCTION spind_internal.last_due(text, timestamp) IS
    'the last time that a schedule names, up to a given one; NULL if it is not understood';

-- pg_cron reads its zone as the setting TimeZone does.  AT TIME ZONE would take CET for a fixed offset.
CREATE OR REPLACE FUNCTION spind_internal.last_due(schedule text, until timestamptz, time_zone text)
RETURNS timestamptz
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp SET TimeZone = 'GMT' AS $$
BEGIN
    PERFORM set_config('TimeZone', time_zone, true);
    RETURN spind_internal.last_due(schedule, until::timestamp)::timestamptz;
END $$;
COMMENT ON FUNCTION spind_internal.last_due(text, timestamptz, text) IS 'the same, for a schedule in this time zone';

-- pg_cron shows its settings to superusers only.  None of these is a secret.
CREATE OR REPLACE FUNCTION spind_internal.cron_settings(OUT database text, OUT time_zone text, OUT logs_runs boolean)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT (SELECT setting FROM pg_settings WHERE name = 'cron.database_name'),
           coalesce((SELECT setting FROM pg_settings WHERE name = 'cron.timezone'), 'GMT'),
           (SELECT setting = 'on' FROM pg_settings WHERE name = 'cron.log_run');
END;
COMMENT ON FUNCTION spind_internal.cron_settings() IS
    'how pg_cron is set up; the database is NULL unless it is loaded';
