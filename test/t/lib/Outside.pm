# For the tests of the command on a database without the extension: the shop, and a role that may
# only read it.
package Outside;

use strict;
use warnings;
use Command;
use Exporter 'import';
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

our @EXPORT = qw(new_plain_server found found_stored start_slowly finish @PARALLEL $FOUND);

# Uses three connections however small the tables are.
our @PARALLEL = ('--jobs=3', '--set=spind.min_parallel_values=0');
# The dependencies of the shop, as the extension finds them.
our $FOUND;

sub new_plain_server
{
    my ($settings, %init) = @_;
    my $node = new_server("track_activity_query_size = 100kB\n" . ($settings // ''), %init);
    load_shop();
    $ENV{PGHOST} = $node->host;
    $ENV{PGPORT} = $node->port;
    $ENV{PGDATABASE} = 'postgres';
    $ENV{XDG_STATE_HOME} = PostgreSQL::Test::Utils::tempdir();
    $ENV{TMPDIR} = PostgreSQL::Test::Utils::tempdir();
    $FOUND = found();
    $FOUND =~ /^shop,orders,\{customer_id\},shop,customers,\{id\},1,0.98,10000,200,/m or die "unexpected: $FOUND";
    sql(q{DROP EXTENSION spind;
          CREATE ROLE reader LOGIN;
          GRANT USAGE ON SCHEMA shop TO reader;
          GRANT SELECT ON ALL TABLES IN SCHEMA shop TO reader;
          REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC;
          ALTER ROLE reader SET default_transaction_read_only = on});
    return $node;
}

sub found
{
    my $run = spind(qw(discover shop -q --no-store --format=csv), @_);
    return $run->{out} . $run->{error};
}

sub found_stored { return spind(qw(list dependencies --format=csv), @_)->{out} }

# Takes some seconds over the shop, and returns once it reads the largest table.
sub start_slowly
{
    my $run = start_spind(qw(discover shop -U reader --format=csv --set=spind.read_rate=1MB), @_);
    wait_for(q{SELECT count(*) FROM pg_stat_activity WHERE usename = 'reader' AND query ~ 'COPY.*shop.lines'});
    return $run;
}

sub finish
{
    my ($run) = @_;
    $run->{process}->finish;
    $run->{status} = ($run->{process}->full_results)[0];
    return $run;
}

1;
