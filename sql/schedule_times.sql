-- When a schedule was last due, and the mistakes that are refused before pg_cron is needed.
-- test/t/schedule.pl runs real jobs.
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on
SET DateStyle = ISO;

-- The 11th of March 2026 is a Wednesday.
SELECT schedule, spind_internal.last_due(schedule, '2026-03-11 02:59:30')
FROM unnest(ARRAY['0 3 * * *', '59 2 * * *', '*/20 * * * *', '5,10-30/7 1 * * *', '0 3 * * SAT', '0 3 * * 7',
                  '0 3 * * mon-fri', '0 0 1 jan,jul *', '0 0 29 2 *', '0 0 5 * sun', '0 0 */2 * sun',
                  '@hourly', '@weekly', '@reboot', '30 seconds', '0 0 $ * *', '0 0 30 2 *']) schedule;

-- CET names a zone that has summer time, and the session keeps its own.
SET TimeZone = UTC;
SELECT spind_internal.last_due('0 3 * * *', until, 'CET')
FROM unnest('{2026-01-15 12:00, 2026-07-15 12:00}'::timestamptz[]) until;

SELECT spind_schedule('0 0 3 * * *', 'public');
SELECT spind_schedule('03:00', 'public');
SELECT spind_schedule(NULL, 'public');
SELECT spind_schedule('0 22-2 * * *', 'public');
SELECT spind_schedule('0 3 * * *', 'pubilc');
SELECT spind_schedule('0 3 * * *', 'public', 90);
SELECT spind_schedule('0 3 * * *', 'public', search => 'most');
SELECT spind_schedule('0 3 * * *', 'public', store => false);
CREATE TEMPORARY TABLE passing (id int);
SELECT spind_schedule('0 3 * * *', tables => '{passing}');
SELECT spind_unschedule(NULL);
SELECT count(*) FROM spind_schedules;

-- It takes every argument of spind_discover.
SELECT pg_get_function_arguments(s.oid) = 'schedule text, ' || pg_get_function_arguments(d.oid)
       || ', cache_limit text DEFAULT NULL::text'
FROM pg_proc s JOIN pg_proc d ON d.proargtypes[0] = s.proargtypes[1]
WHERE s.proname = 'spind_schedule' AND d.proname = 'spind_discover' AND d.pronamespace = s.pronamespace;
