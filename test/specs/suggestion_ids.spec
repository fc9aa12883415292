# Runs that number the same relationships, in opposite orders, do not wait for each other, and the
# suggestions can be listed while their tables are locked.

setup
{
    CREATE SCHEMA north;
    CREATE SCHEMA south;
    CREATE TABLE north.customers AS SELECT md5(n::text)::uuid AS id FROM generate_series(1, 50) n;
    CREATE TABLE north.orders AS SELECT id AS customer_id FROM north.customers, generate_series(1, 3);
    CREATE TABLE south.customers AS TABLE north.customers;
    CREATE TABLE south.orders AS TABLE north.orders;
    ALTER TABLE north.customers ADD PRIMARY KEY (id);
    ALTER TABLE south.customers ADD PRIMARY KEY (id);
}
teardown
{
    SET client_min_messages = warning;
    DROP SCHEMA north, south CASCADE;
}

session a
setup { SET client_min_messages = warning; }
step a_begin { BEGIN; }
step a_north { DO $$ BEGIN PERFORM spind_discover('north', label => 'a north'); END $$; }
step a_south { DO $$ BEGIN PERFORM spind_discover('south', label => 'a south'); END $$; }
step a_lock { LOCK north.orders, north.customers; }
step a_commit { COMMIT; }

session b
setup { SET client_min_messages = warning; }
step b_begin { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step b_north { DO $$ BEGIN PERFORM spind_discover('north', label => 'b north'); END $$; }
step b_south { DO $$ BEGIN PERFORM spind_discover('south', label => 'b south'); END $$; }
step b_commit { COMMIT; }
step b_list
{
    SELECT dep_schema, label, status FROM spind_fk_suggestions
    WHERE dep_schema IN ('north', 'south') ORDER BY 1;
}

permutation a_begin b_begin a_north b_south a_south b_north a_commit b_commit b_list
permutation a_north a_begin a_lock b_list a_commit
