-- Spreads the tables of :schema over the workers as :layout says; see citus.sh.
SELECT citus_set_coordinator_host(:'servers' || '/coordinator', 5432);
SELECT citus_add_node(:'servers' || '/worker' || n, 5432) FROM generate_series(1, 2) n;
ANALYZE;

-- A table that Citus cannot distribute by its first column becomes a reference table.
SELECT format(CASE :layout
           WHEN 'reference' THEN 'SELECT create_reference_table(%1$L)'
           WHEN 'distributed' THEN 'DO $$ BEGIN PERFORM create_distributed_table(%1$L, %2$L);
               EXCEPTION WHEN feature_not_supported OR null_value_not_allowed
               THEN PERFORM create_reference_table(%1$L); END $$' END, rel, attname)
FROM (SELECT oid::regclass AS rel, reltuples AS rows, row_number() OVER (ORDER BY relname) AS place
      FROM pg_class WHERE relnamespace = :'schema'::regnamespace AND relkind = 'r') listed
JOIN pg_attribute ON attrelid = rel AND attnum = 1 \gexec

SELECT truncate_local_data_after_distributing_table(logicalrelid) FROM pg_dist_partition;
VACUUM (FREEZE, ANALYZE);
