-- Every statement in these files can be run again, so an update script ends with all of them.
\ir results.sql
\ir discover.sql
\ir cache.sql
\ir citus.sql
\ir suggestions.sql
\ir scripts.sql
\ir decisions.sql
\ir history.sql
\ir cron_times.sql
\ir schedule.sql
\ir schedules.sql
\ir metrics.sql
\ir search.sql
\ir alike_columns.sql
\ir dump.sql
