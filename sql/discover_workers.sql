-- Background workers really take part, and neither they nor a tight memory budget change a result.
SET client_min_messages = warning;
CREATE SCHEMA workers;
SET search_path = workers, public;

-- Every 50th line points to an order that does not exist, and every 7th to none.
CREATE TABLE orders AS
SELECT i % 100 AS shop, 1000 + i / 100 AS number, md5(i::text) AS token, date '2024-01-01' + i % 400 AS day
FROM generate_series(0, 19999) i;
CREATE TABLE lines AS
SELECT i % 100 AS shop, CASE WHEN i % 7 > 0 THEN 1000 + i / 200 + (i % 50 = 0)::int * 500 END AS number,
       md5((i / 2)::text) AS token, to_char(date '2024-01-01' + i / 2 % 400, 'YYYY-MM-DD') AS day
FROM generate_series(0, 39999) i;
SELECT count(number) AS total,
       count(number) FILTER (WHERE (shop, number) NOT IN (SELECT shop, number FROM orders)) AS violations
FROM lines;

-- Workers must print dates as the calling backend does.
SET DateStyle = German;
CREATE FUNCTION run() RETURNS SETOF text LANGUAGE sql AS $$
    SELECT d::text FROM spind_discover('workers', compare => 'text') WITH ORDINALITY d $$;
CREATE VIEW last_run AS
SELECT workers, (counters -> 'worker_tasks')::int AS worker_tasks, rows_read, temp_bytes,
       (counters -> 'chunks')::int AS chunks, (counters -> 'merge_passes')::int AS merge_passes
FROM spind_runs WHERE label = 'workers' AND is_current;

SET spind.min_parallel_values = 0;
SET spind.max_workers = 0;
CREATE TEMP TABLE alone AS SELECT run();
CREATE TEMP VIEW differences AS
SELECT count(*) AS differences FROM alone FULL JOIN run() again ON again = alone.run
WHERE again IS NULL OR alone.run IS NULL;
SELECT dep_table, dep_columns, ref_table, ref_columns, total, violations
FROM spind_inds WHERE label = 'workers' AND dep_table = 'lines' ORDER BY arity, 2;
SELECT workers, worker_tasks, rows_read FROM last_run;

-- The limit on the read rate keeps the calling backend from finishing before a worker has started.
SET spind.max_workers = 2;
SET spind.read_rate = '8MB';
TABLE differences;
SELECT workers, worker_tasks > 0 AS workers_worked, rows_read FROM last_run;

-- Workers see the rows of the caller's open transaction, and not those that it deleted.
BEGIN;
UPDATE lines SET shop = shop WHERE shop < 30;
TABLE differences;
SELECT workers, worker_tasks > 0 AS workers_worked, rows_read FROM last_run;
ROLLBACK;
RESET spind.read_rate;

-- If no worker can start, the calling backend does it all.
SET max_parallel_workers = 0;
TABLE differences;
SELECT workers, worker_tasks FROM last_run;
RESET max_parallel_workers;

-- Many chunks, merged in several passes.
SET spind.chunk_rows = 1000;
SET spind.merge_fan_in = 3;
TABLE differences;
SELECT chunks >= 60 AS many_chunks, merge_passes > 2 AS many_passes, temp_bytes > 0 AS spilled
FROM last_run;
RESET spind.chunk_rows;
RESET spind.merge_fan_in;
SET spind.work_mem = '1MB';
TABLE differences;
SELECT workers, chunks > 2 AS many_chunks FROM last_run;

DROP SCHEMA workers CASCADE;
DELETE FROM spind_runs;
