# What the TAP tests share: a server with spind, a small schema, and runs in the background.
package Spind;

use strict;
use warnings;
use Exporter 'import';
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

our @EXPORT = qw(new_server sql error_of wait_for load_shop digest_of start_run finish_run
  hold temporary_files is_unharmed $WORKERS $THROTTLE $SHOP_RUN $GATED_RUN $CLOSE_GATE);

# Starts workers however small the tables are.
our $WORKERS = 'SET spind.max_workers = 2; SET spind.min_parallel_values = 0;';
# Keeps a run of the shop in its read phase for minutes.
our $THROTTLE = q{SET spind.read_rate = '1kB';};
our $SHOP_RUN = q{SELECT count(*) FROM spind_discover('shop');};
# Views are read last.  So while the gate is closed, this run waits with its tables' chunks on disk.
our $GATED_RUN = q{SELECT count(*) FROM spind_discover(label => 'shop',
                   tables => '{shop.customers, shop.orders, shop.lines, shop.gate}');};
our $CLOSE_GATE = 'SELECT pg_advisory_xact_lock(1)';

my $node;
my $stored;

sub new_server
{
    my ($settings, %init) = @_;
    $node = PostgreSQL::Test::Cluster->new('main');
    $node->init(extra => [ '--no-locale', '--encoding=UTF8' ], %init);
    $node->append_conf('postgresql.conf', "autovacuum = off\nlog_statement = none\n" . ($settings // ''));
    $node->start;
    sql('CREATE EXTENSION spind');
    return $node;
}

sub sql { return $node->safe_psql('postgres', "SET client_min_messages = warning; $_[0]") }

sub error_of { return ($node->psql('postgres', $_[0]))[2] }

# Returns the first true value of a query or a function.
sub wait_for
{
    my ($condition) = @_;
    my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;
    while (time < $deadline)
    {
        my $value = ref $condition ? $condition->() : sql($condition);
        return $value if $value && $value ne 'f';
        usleep(20_000);
    }
    die "timed out waiting for $condition";
}

# A query that sums up the dependencies in a relation or a call.
sub digest_of
{
    return qq{SELECT count(*), md5(string_agg(line, ' ' ORDER BY line))
              FROM (SELECT concat(dep_table, dep_columns, ref_table, ref_columns, total, '/', violations)
                    FROM $_[0]) AS found (line);};
}

# Also stores a first run, for is_unharmed to look for.
sub load_shop
{
    sql(q{
        CREATE SCHEMA shop;
        CREATE TABLE shop.customers AS SELECT i AS id, md5(i::text) AS code FROM generate_series(1, 2000) i;
        CREATE TABLE shop.orders AS
            SELECT i * 7 AS id, i % 2050 + 1 AS customer_id, md5((i % 2050 + 1)::text) AS customer_code
            FROM generate_series(1, 10000) i;
        CREATE TABLE shop.lines AS
            SELECT o.id AS order_id, o.customer_id, n AS place FROM shop.orders o, generate_series(1, 3) n;
        ALTER TABLE shop.customers ADD PRIMARY KEY (id);
        ALTER TABLE shop.orders ADD PRIMARY KEY (id);
        CREATE VIEW shop.gate AS SELECT true AS is_open FROM pg_advisory_xact_lock_shared(1);
    } . $SHOP_RUN);
    $stored = sql(digest_of('spind_inds'));
    $stored =~ /^[1-9]/ or die 'the shop has no dependencies';
    return $stored;
}

# Runs statements in the background, and returns once their backend waits for the given event.
sub start_run
{
    my ($statements, $wait_event) = @_;
    my $run = { out => '', error => '' };
    $run->{process} = IPC::Run::start(
        [ 'psql', '-XAtq', $node->connstr('postgres'), '-c', 'SELECT pg_backend_pid()', '-c', $statements ],
        '<', \undef, '>', \$run->{out}, '2>', \$run->{error},
        IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
    $run->{process}->pump until $run->{out} =~ s/^(\d+)\n// and $run->{pid} = $1;
    wait_for("SELECT wait_event = '$wait_event' FROM pg_stat_activity WHERE pid = $run->{pid}")
      if defined $wait_event;
    return $run;
}

# Returns what the run wrote to its standard error.
sub finish_run
{
    my ($run) = @_;
    $run->{process}->finish;
    chomp $run->{out};
    return $run->{error};
}

# A session that keeps the locks of a statement until it quits.
sub hold
{
    my $session = $node->background_psql('postgres');
    $session->query_safe("BEGIN; $_[0]");
    return $session;
}

sub temporary_files
{
    return glob(join ' ', map { $node->data_dir . "/$_/pgsql_tmp/*" } 'base', 'pg_tblspc/*/*');
}

# What must hold after any fault, and needs the shop.
sub is_unharmed
{
    my ($fault) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    wait_for(q{SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE backend_type = 'parallel worker')
                  AND NOT EXISTS (SELECT FROM pg_locks WHERE locktype IN ('relation', 'object')
                                                         AND pid <> pg_backend_pid())});
    is_deeply([ temporary_files() ], [], "$fault leaves no worker, lock or temporary file");
    is(sql(digest_of('spind_inds') . $WORKERS . digest_of(q{spind_discover('shop', store => false)})),
        "$stored\n$stored", "$fault keeps the stored results, and the next run works");
    return;
}

1;
