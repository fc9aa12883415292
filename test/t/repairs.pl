# Repairs beside other sessions, subscribers, a crash and a restore.
use strict;
use warnings;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $node = new_server('wal_retrieve_retry_interval = 100ms', allows_streaming => 'logical');

sub script_of { return sql("SELECT sql FROM $_[0] ORDER BY step") }

sub blocks_of
{
    return split / -- end\n?/, sql("SELECT sql || ' -- end' FROM $_[0] WHERE sql LIKE 'DO%' ORDER BY step");
}

my $tables = q{
    CREATE SCHEMA shop;
    CREATE TABLE shop.customers (id serial PRIMARY KEY);
    CREATE TABLE shop.orders (id int PRIMARY KEY, customer_id int)};
sql("$tables;
     INSERT INTO shop.customers SELECT FROM generate_series(1, 10);
     INSERT INTO shop.orders VALUES (1, 1), (2, 15)");
my $id = sql(q{SELECT spind_declare('shop.orders', '{customer_id}', 'shop.customers')});

# The application takes the sequence past the new key while the script waits for it.
my $writer = hold(q{SELECT nextval('shop.customers_id_seq')});
my @steps = blocks_of("spind_fix_sql($id, 'insert_parent')");
sql($steps[0]);
my $repair = start_run($steps[1], 'relation');
$writer->query_safe(q{SELECT nextval('shop.customers_id_seq') FROM generate_series(1, 30); COMMIT});
$writer->quit;
is(finish_run($repair), '', 'insert_parent waits for those who use the sequence');
is(sql(q{SELECT nextval('shop.customers_id_seq')}), 42, 'and does not move it back');
sql(script_of("spind_undo_sql($id)"));

# Another session changes an orphan while the script is about to.
$writer = hold('UPDATE shop.orders SET customer_id = 16 WHERE id = 2');
@steps = blocks_of("spind_fix_sql($id, 'set_null')");
sql($steps[0]);
$repair = start_run($steps[1], 'transactionid');
$writer->query_safe('COMMIT');
$writer->quit;
finish_run($repair);
sql(script_of("spind_undo_sql($id)"));
is(sql('SELECT customer_id FROM shop.orders WHERE id = 2'), 16, "set_null and its undoing keep another session's value");
sql('UPDATE shop.orders SET customer_id = 15 WHERE id = 2');

my $rows = q{SELECT string_agg(o::text, ' ' ORDER BY id) FROM shop.orders o};
my $saved = q{SELECT oid::regclass FROM pg_class WHERE relname LIKE 'spind\_saved%'};
my $original = sql($rows);

sub arrives
{
    my ($name) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my $last = sql('INSERT INTO shop.customers DEFAULT VALUES RETURNING id');
    wait_for(sub { $node->safe_psql('copy', "SELECT max(id) = $last FROM shop.customers") });
    return is($node->safe_psql('copy', $rows), sql($rows), $name);
}

sql('CREATE DATABASE copy');
$node->safe_psql('copy', $tables);
sql(q{CREATE PUBLICATION one_schema FOR TABLES IN SCHEMA shop;
      SELECT pg_create_logical_replication_slot('copy', 'pgoutput')});
$node->safe_psql('copy', 'CREATE SUBSCRIPTION copy CONNECTION $$' . $node->connstr('postgres')
      . '$$ PUBLICATION one_schema WITH (create_slot = false)');
wait_for(sub { $node->safe_psql('copy', q{SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel}) });

sql(script_of("spind_fix_sql($id, 'delete')"));
isnt(sql($rows), $original, 'the repair has run');
arrives("under a schema's publication the subscriber follows a repair");
is(($node->psql('copy', 'ALTER SUBSCRIPTION copy REFRESH PUBLICATION'))[0], 0, 'and can be refreshed');
sql(script_of("spind_undo_sql($id)"));
arrives('it follows the undoing too');
is(sql(q{SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'spind\_saved%'}), 0, 'which leaves no schema');

sql('CREATE PUBLICATION everything FOR ALL TABLES');
$node->safe_psql('copy', 'ALTER SUBSCRIPTION copy SET PUBLICATION everything WITH (refresh = false)');
my $script = script_of("spind_fix_sql($id, 'set_null')");
sql($script) for 1 .. 2;
arrives('under a publication of all tables it follows a repair');
$node->stop('immediate');
$node->start;
is(sql('TABLE ' . sql($saved)), '2|15', 'the saved rows outlast a crash');

sql('CREATE DATABASE restored');
command_ok([ 'pg_dump', '--no-publications', '-f', "$PostgreSQL::Test::Utils::tmp_check/dump.sql",
        $node->connstr('postgres') ], 'they are dumped');
$node->safe_psql('restored', slurp_file("$PostgreSQL::Test::Utils::tmp_check/dump.sql"));
$node->safe_psql('restored', "SELECT sql FROM spind_undo_sql($id) \\gexec");
is($node->safe_psql('restored', "$rows; $saved"), $original, 'a repair can be undone after a restore');

sql(script_of("spind_undo_sql($id)"));
arrives('the subscriber follows the undoing');
is(sql("$rows; $saved"), $original, 'all is as it was');
is(sql('SELECT sum(apply_error_count) FROM pg_stat_subscription_stats'), 0, 'replication never failed');

done_testing();
