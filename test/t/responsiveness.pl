# In every phase a run notices an interrupt within a second.
#
# A request to log the memory contexts is served wherever a cancel would be, but lets the run go
# on.  So one run is probed from its start to its end.  The delay is counted in the backend's
# processor time, which a busy machine does not stretch.
use strict;
use warnings;
use List::Util qw(max);
use POSIX ();
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;
use Time::HiRes qw(usleep);

plan skip_all => 'needs /proc' unless -e "/proc/$$/stat";

my $node = new_server();
my $prober = $node->background_psql('postgres');

sub processor_seconds
{
    open my $file, '<', "/proc/$_[0]/stat" or return;
    my @fields = split ' ', (<$file> // return) =~ s/.*\) //r;
    return ($fields[11] + $fields[12]) / POSIX::sysconf(POSIX::_SC_CLK_TCK);
}

sub longest_delay
{
    my $run = start_run("SET spind.max_workers = 0; SET client_min_messages = error; $_[0]");
    my @delays;
    while (1)
    {
        my $log_size = -s $node->logfile;
        $prober->query("SELECT pg_log_backend_memory_contexts($run->{pid})");
        my $start = processor_seconds($run->{pid}) // last;
        my $now;
        do { usleep(20_000) }
          while defined($now = processor_seconds($run->{pid})) && -s $node->logfile == $log_size;
        push @delays, ($now // last) - $start;
    }
    is(finish_run($run), '', 'the run succeeds');
    note scalar(@delays) . ' probes, the slowest ' . max(@delays) . ' s';
    return max(@delays);
}

sql(q{
    CREATE SCHEMA long;
    CREATE UNLOGGED TABLE long.parents AS
        SELECT i / 1000 AS tenant, i % 1000 AS id, i::int8 * 1000003 AS code FROM generate_series(1, 500000) i;
    CREATE UNLOGGED TABLE long.children AS TABLE long.parents;

    CREATE SCHEMA wide;
    SELECT format('CREATE TABLE wide.t AS SELECT %s', string_agg(format('1 AS c%s', i), ', '))
    FROM generate_series(1, 700) i \gexec

    CREATE SCHEMA deep;
    SELECT format('CREATE TABLE deep.t AS SELECT %s FROM generate_series(1, 200) n',
                  string_agg(format('n %% 2 AS c%s', i), ', '))
    FROM generate_series(1, 10) i \gexec
});
cmp_ok(longest_delay(q{SELECT count(*) FROM spind_discover('long')}), '<', 1, 'with many rows');
cmp_ok(longest_delay(q{SELECT count(*) FROM spind_discover('wide')}), '<', 1, 'with many results');
cmp_ok(longest_delay(q{SELECT count(*) FROM spind_discover('deep', search => 'all')}), '<', 1,
    'with many candidates');
$prober->quit;

done_testing();
