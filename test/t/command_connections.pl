# The command connects as psql does, fails in one line, shows progress, and cancels.
use strict;
use warnings;
use Command;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $node = new_server();
load_shop();
my ($host, $port) = ($node->host, $node->port);
my $folder = PostgreSQL::Test::Utils::tempdir_short();
sql(q{CREATE ROLE ann LOGIN SUPERUSER PASSWORD 'open sesame';
      CREATE ROLE solo LOGIN CONNECTION LIMIT 1;
      GRANT pg_read_all_data TO solo;
      CREATE DATABASE bare});
unlink $node->data_dir . '/pg_hba.conf';
$node->append_conf('pg_hba.conf', "local all ann scram-sha-256\nlocal all all trust");
$node->restart;

# Whatever a test does not override leads to an empty folder.
@ENV{qw(PGHOST PGPORT PGDATABASE PGPASSFILE)} = ($folder, 1, 'missing', "$folder/pgpass");
$ENV{XDG_STATE_HOME} = $folder;
delete $ENV{PGAPPNAME};
my @server = ('-h', $host, '-p', $port, '-d', 'postgres');
my $listed = qr/shop\.orders \(customer_id\)\s+-> customers \(id\)/;
my $uri = 'postgresql://' . ($host =~ s{/}{%2F}gr) . ":$port/postgres";

prints([ 'suggest', @server ], $listed, 'short options');
prints([ "--host=$host", '--port', $port, '--dbname=postgres', 'suggest' ], $listed, 'long options, first');
prints([ 'suggest', '-d', "host=$host port=$port dbname=postgres" ], $listed, 'a connection string');
prints([ 'suggest', "host=$host port=$port dbname=postgres" ], $listed, 'a connection string on its own');
prints([ 'suggest', '-d', $uri ], $listed, 'a URI');
prints([ 'suggest', $uri ], $listed, 'a URI on its own');
{
    local @ENV{qw(PGHOST PGPORT PGDATABASE PGUSER PGPASSWORD)} = ($host, $port, 'postgres', 'ann', 'open sesame');
    prints(['suggest'], $listed, 'variables');
}
{
    append_to_file("$folder/services", "[shop]\nhost=$host\nport=$port\ndbname=postgres\n");
    local @ENV{qw(PGSERVICEFILE PGSERVICE)} = ("$folder/services", 'shop');
    prints(['suggest'], $listed, 'a service file');
}

fails_with(['suggest'], qr/connection to server on socket .* failed: .*Is the server running.*/, 'no server');
fails_with([ 'index', @server, '-d', 'bare' ],
    qr/"index" needs the extension\nspind: hint: Run CREATE EXTENSION spind in database "bare"\./, 'no extension');
fails_with([ 'suggest', @server, '-U', 'ann' ], qr/.*no password supplied/, 'no password, and no terminal');
{
    local $ENV{PGPASSWORD} = 'wrong';
    fails_with([ 'suggest', @server, '-U', 'ann' ],
        qr/.*password authentication failed for user "ann"/, 'a wrong password');
}
my $version = sql(q{SELECT extversion FROM pg_extension WHERE extname = 'spind'});
my $set_version = q{UPDATE pg_extension SET extversion = '%s' WHERE extname = 'spind'};
sql(sprintf $set_version, '0.0.1');
fails_with([ 'suggest', @server ],
    qr/extension "spind" has version 0\.0\.1, but its library .*\nspind: hint: .*ALTER EXTENSION spind UPDATE.*--state.*/,
    'the server says what to do about an older extension');
{
    local $ENV{PGOPTIONS} = '-c session_preload_libraries=spind';
    fails_with([ 'suggest', @server ],
        qr/version mismatch: this command is \Q$version\E, .* is 0\.0\.1; run ALTER EXTENSION spind UPDATE there\n.*--state.*/,
        'and where it does not, the command does');
}
prints([ 'discover', 'shop', @server, '--state', "$folder/state" ], $listed, '--state needs no matching extension');
sql(sprintf $set_version, $version);

sub await_screen
{
    my ($run, $pattern) = @_;
    $run->{process}->pump until $run->{out} =~ $pattern;
    return;
}

# The bar's connection needs the password too.
sub is_cancelled
{
    my ($name, $stop, @options) = @_;
    local $ENV{PGOPTIONS} = '-c spind.read_rate=1kB';
    my $run = on_terminal('discover', 'shop', @server, '-U', 'ann', @options);
    await_screen($run, qr/Password: /);
    $run->{in} = "open sesame\n";
    await_screen($run, qr/\r\e\[K\d:\d\d \[[#-]{30}\] +\d+% read/);
    unlike($run->{out}, qr/sesame/, 'a typed password is not shown, and the bar is');
    my $signal = $stop->($run);
    $run->{process}->finish;
    is(($run->{process}->full_results)[0], $signal, "$name ends the command by its signal");
    like($run->{out}, qr/\r\e\[Kspind: error: cancelled\r\n\z/, "$name clears the bar");
    is(sql('SELECT count(*) FROM spind_progress'), 0, "$name has ended the run on the server");
    return;
}
is_cancelled('Ctrl-C', sub { $_[0]{in} = "\cC"; $_[0]{process}->pump while length $_[0]{in}; 2 });
my $terminate = sub { $_[0]{process}->signal('TERM'); 15 };
is_cancelled('SIGTERM', $terminate);
is_cancelled('SIGTERM without the extension', $terminate, '--state', "$folder/state");
{
    local $ENV{PGOPTIONS} = '-c spind.read_rate=1kB';
    my $run = start_spind('discover', 'shop', @server);
    wait_for('SELECT count(*) > 0 FROM spind_progress');
    $run->{process}->signal('KILL');
    $run->{process}->finish;
    ok(wait_for('SELECT count(*) = 0 FROM spind_progress'), 'the run ends even if the command is killed');
}
is_unharmed('cancelling');

my $gate = hold($CLOSE_GATE);
my @gated = ('discover', @server, map { ('-t', "shop.$_") } qw(customers orders gate));
my $run = on_terminal(@gated, '-U', 'solo');
await_screen($run, qr/\d:\d\d running/);
my $piped = start_spind(@gated);
wait_for(q{SELECT count(*) > 0 FROM pg_stat_activity WHERE application_name = 'spind' AND usename <> 'solo'
           AND wait_event = 'advisory' AND query_start < now() - interval '0.4 s'});
spind('discover', @server, '-t', 'shop.tenants');
$gate->quit;
$_->{process}->finish for $run, $piped;
like($run->{out}, qr/\r\e\[K.*\nid .*$listed/s, 'with no connection for the bar, the run still ends in its table');
like($piped->{out} . $piped->{error}, qr/\A[^\e\r]*$listed[^\e\r]*\z/, 'a pipe gets no bar');
like($piped->{out}, qr/under the label "shop\.customers,shop\.gate,shop\.orders"/, 'nor the label of a run that overtook it');

$run = on_terminal('suggest', @server, '-W');
await_screen($run, qr/Password: /);
$run->{in} = "unused\n";
$run->{process}->finish;
like($run->{out}, $listed, '-W asks even if the server would not');
is_deeply([ grep { length > 80 } split /\r\n/, $run->{out} ], [], 'a table is wrapped to fit the terminal');

$run = on_terminal('suggest', @server, '-W');
await_screen($run, qr/Password: /);
$run->{in} = "\cC";
$run->{process}->finish;
is(($run->{process}->full_results)[0], 2, 'Ctrl-C also works at the prompt');

$gate = hold($CLOSE_GATE);
$run = start_spind(@gated);
wait_for(q{SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'advisory'});
$run->{process}->finish;
$gate->quit;
like(($run->{process}->results)[0] . " $run->{error}", qr/\A2 spind: error: .*connection.*\n\z/,
    'a lost connection is one line too');

append_to_file($ENV{PGPASSFILE}, "*:$port:postgres:ann:open sesame\n");
chmod 0600, $ENV{PGPASSFILE};
prints([ 'suggest', @server, '-U', 'ann', '-w' ], $listed, 'a password file');

done_testing();
