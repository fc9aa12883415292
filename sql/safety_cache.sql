-- A run leaves few of the pages that it reads in shared_buffers.
SET client_min_messages = warning;
\pset format unaligned
\pset tuples_only on
CREATE SCHEMA cold;
CREATE EXTENSION pg_buffercache SCHEMA cold;

-- A row fills a page.  One table is split into ranges, and none is large enough for the server to
-- give its scan a ring.
DO $$
BEGIN
    FOR t IN 0..10 LOOP
        EXECUTE format('CREATE UNLOGGED TABLE cold.t%s WITH (fillfactor = 10, autovacuum_enabled = off) AS
                        SELECT i, repeat(''x'', 500) FROM generate_series(1, %s) i',
                       t, CASE t WHEN 0 THEN 3000 ELSE 300 END);
    END LOOP;
END $$;
CREATE VIEW cold.cached AS
SELECT count(*) AS pages FROM cold.pg_buffercache JOIN pg_class USING (relfilenode)
WHERE relnamespace = 'cold'::regnamespace AND relforknumber = 0;

-- The rewrite goes past shared_buffers.
VACUUM FULL cold.t0, cold.t1, cold.t2, cold.t3, cold.t4, cold.t5, cold.t6, cold.t7, cold.t8, cold.t9, cold.t10;
TABLE cold.cached;

SET spind.max_workers = 0;
SELECT max(total) FROM spind_discover('cold', max_arity => 1, store => false);
SELECT pages < 500 FROM cold.cached;
SET spind.max_workers = 2;
SET spind.min_parallel_values = 0;
SELECT max(total) FROM spind_discover('cold', max_arity => 1, store => false);
SELECT pages < 1500 FROM cold.cached;

-- A query does leave them.
SELECT count(*) FROM cold.t0;
SELECT pages >= 3000 FROM cold.cached;

DROP SCHEMA cold CASCADE;
