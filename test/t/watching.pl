# What other sessions see of a run: its progress, its workers and its notification.  And what a
# run or a check makes of a table that another session holds.
use strict;
use warnings;
use PostgreSQL::Test::Cluster;
use Spind;
use Test::More;

my $node = new_server();
load_shop();
sql('CREATE ROLE stranger; CREATE ROLE monitor IN ROLE pg_read_all_stats');
is(sql('SELECT count(*) FROM spind_progress'), 0, 'no run is listed while none is live');

my $run = start_run("$WORKERS SET spind.read_rate = '32kB'; $SHOP_RUN");
wait_for('SELECT workers = 2 AND work_total > 0 FROM spind_progress');
my $details = 'SELECT pid, phase, arity, work_done < work_total, share_done < 1, workers FROM spind_progress';
is(sql($details), "$run->{pid}|read|1|t|t|2", 'a live run shows its phase, level and share');
is(sql("SET ROLE monitor; $details"), sql($details), 'also to a monitoring role');
is(sql("SET ROLE stranger; $details"), "$run->{pid}|||||", 'and to others only that it exists');
my $share = sql('SELECT share_done FROM spind_progress');
ok(wait_for("SELECT share_done > $share FROM spind_progress"), 'the share grows');
ok(wait_for("SELECT count(*) = 2 FROM pg_stat_activity WHERE leader_pid = $run->{pid} AND query = 'spind worker'"),
    'its workers can be told from others');
sql("SELECT pg_terminate_backend($run->{pid}, 60000)");
finish_run($run);
my @sessions = map { hold('SELECT') } 1 .. 4;
is(sql('SELECT count(*) FROM spind_progress'), 0, 'the next user of a terminated backend\'s slot is no run');
$_->quit for @sessions;
is(sql(qq{DO \$\$ BEGIN PERFORM spind_discover('missing'); EXCEPTION WHEN OTHERS THEN END \$\$;
          SELECT count(*) FROM spind_progress; SELECT count(*) > 0 FROM spind_discover('shop');
          SELECT count(*) FROM spind_progress}),
    "0\nt\n0", 'nor is one that has failed or ended');

my $holder = hold("SET client_min_messages = warning; $SHOP_RUN");
$run = start_run($SHOP_RUN, 'object');
is(sql('SELECT pid, phase, arity > 1 FROM spind_progress'), "$run->{pid}|store|t", 'phase and level move on');
$holder->quit;
finish_run($run);

sub notifications
{
    return join ' ', sql("LISTEN spind_changes; $_[0]") =~ /"spind_changes" with payload "\{"label" : (".*"), "run_id" : \d+\}"/g;
}
my $orphan = 'INSERT INTO shop.lines (order_id) VALUES (3);';
my $check = 'SELECT count(*) FROM spind_check();';
sql(q{SELECT spind_declare('shop.lines', '{order_id}', 'shop.orders'),
             spind_declare('shop.orders', '{customer_id}', 'shop.customers');} . $SHOP_RUN);
is(notifications($SHOP_RUN . $check), '', 'no change, no notification');
is(notifications("BEGIN; $orphan $SHOP_RUN ROLLBACK;"), '', 'nor after a rollback');
is(notifications($orphan . $SHOP_RUN), '"shop"', 'a run with changes sends one');
is(notifications($orphan . $check), '"shop"', 'and so does a check');

$holder = hold('LOCK shop.lines');
$run = start_run("SET spind.lock_wait = '10min'; $SHOP_RUN", 'Extension');
is(sql('SELECT phase, work_total FROM spind_progress'), 'read|', 'a run is listed while it waits for a table');
sql("SELECT pg_cancel_backend($run->{pid})");
finish_run($run);
sql("SET spind.lock_wait = 10; $SHOP_RUN");
is(sql(q{SELECT DISTINCT change, orphans_now, note FROM spind_changes WHERE dep_table = 'lines'}),
    'not_checked||the run left out lines: locked by another session for longer than spind.lock_wait',
    'a locked table is not checked, and not gone');
is(sql('SET spind.lock_wait = 10; SELECT dep_table, orphans_before, change, note FROM spind_check()'),
    "lines|1|not_checked|a table stayed locked\norders|200||", 'a check counts the others');
$holder->quit;

# The plan looks whether any placeholders are left.
sql(q{CREATE SCHEMA held; CREATE TABLE held.teams (id int PRIMARY KEY);
      INSERT INTO held.teams SELECT generate_series(101, 200);
      CREATE TABLE held.players AS SELECT id AS team_id FROM held.teams UNION ALL SELECT 0;
      CREATE TABLE held.trainers AS SELECT id AS team_id FROM held.teams;
      SELECT count(*) FROM spind_discover('held')});
$holder = hold('LOCK held.players');
like(sql(q{SET spind.lock_wait = 10; SELECT spind_export('sql', 'held')}),
    qr/players.*\n-- Not run, .* a table stayed locked.*\n\n.*trainers(?s:.*)^ +ALTER TABLE held.trainers/m,
    'a script leaves out the plan of a locked table, and has the others');
$holder->quit;
sql(q{DELETE FROM spind_runs WHERE label = 'held'; DROP SCHEMA held CASCADE});

# The engine counts the orders, and a query the few notes.
sql(q{CREATE TABLE shop.notes AS SELECT 1 AS customer_id;
      ANALYZE shop.notes, shop.customers;
      SELECT spind_declare('shop.notes', '{customer_id}', 'shop.customers');
      SELECT count(*) FROM spind_discover(tables => '{shop.notes}', label => 'notes');
      SELECT count(*) FROM spind_discover(tables => '{shop.orders}', label => 'orders')});
for ([ 'notes', 0 ], [ 'orders', 200 ])
{
    my ($label, $orphans) = @$_;
    $holder = hold('CREATE TEMPORARY TABLE copy AS TABLE shop.customers; TRUNCATE shop.customers;'
          . 'INSERT INTO shop.customers TABLE copy');
    $run = start_run("SET spind.lock_wait = '10min'; SELECT orphan_rows FROM spind_check('$label')", 'Extension');
    $holder->query_safe('COMMIT');
    $holder->quit;
    finish_run($run);
    is($run->{out}, $orphans, "a parent that is reloaded while a check waits makes no orphans of $label");
}

done_testing();
