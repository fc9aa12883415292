# Two refreshes of the search index take turns, and neither holds up a search or a migration.

setup
{
    CREATE SCHEMA indexed;
    CREATE TABLE indexed.parents AS SELECT generate_series(1, 10) AS id;
    CREATE TABLE indexed.children AS SELECT generate_series(1, 5) AS parent_id;
    CREATE TABLE indexed.doomed AS SELECT generate_series(1, 4) AS parent_id;
    SELECT count(*) FROM spind_index('indexed');
}
teardown
{
    SET client_min_messages = warning;
    DROP SCHEMA indexed CASCADE;
    TRUNCATE spind_internal.indexed_tables, spind_internal.indexed_columns, spind_internal.sketches,
             spind_internal.domains;
}

session first
step first_index  { BEGIN; SELECT tables_read FROM spind_index('indexed', force => true); }
step first_commit { COMMIT; }

session second
setup             { SET spind.lock_wait = '10ms'; }
step second_index { SELECT tables_read, tables_forgotten FROM spind_index('indexed', force => true); }

session other
step joinable     { SELECT ref_table, containment FROM spind_joinable('indexed.children', ARRAY['parent_id']); }
step drop         { DROP TABLE indexed.doomed; }
step lock         { BEGIN; LOCK indexed.parents; }
step unlock       { COMMIT; }

permutation first_index second_index joinable drop first_commit joinable

# A table that stays locked keeps its old sketches.
permutation lock second_index joinable unlock
