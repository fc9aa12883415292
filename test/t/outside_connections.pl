# Without the extension, the command works through TLS, with a password, and through PgBouncer.
use strict;
use warnings;
use Command;
use IPC::Run;
use Outside;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $node = new_plain_server();
my $folder = PostgreSQL::Test::Utils::tempdir_short();
my ($host, $port) = ($node->host, $node->port);
sql(q{ALTER ROLE reader PASSWORD 'open sesame'});

sub write_file
{
    my ($path, $text) = @_;
    unlink $path;
    append_to_file($path, $text);
    chmod 0600, $path;
    return;
}

sub connections { return spind(qw(list runs --format=json), @_)->{out} =~ /"connections": ?(\d+)/ ? $1 : '' }

system_or_bail(qw(openssl req -new -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=127.0.0.1),
    '-out', $node->data_dir . '/server.crt', '-keyout', $node->data_dir . '/server.key');
$node->append_conf('postgresql.conf', "ssl = on\nlisten_addresses = '127.0.0.1'");
write_file($node->data_dir . '/pg_hba.conf', "local all all trust\nhostssl all reader 127.0.0.1/32 scram-sha-256\n");
$node->restart;
write_file("$folder/pgpass", "127.0.0.1:*:*:reader:open sesame\n");
write_file("$folder/services",
    "[shop]\nhost=127.0.0.1\nport=$port\nuser=reader\nsslmode=verify-full\nsslrootcert=@{[ $node->data_dir ]}/server.crt\n");
{
    local @ENV{qw(PGSERVICEFILE PGPASSFILE)} = ("$folder/services", "$folder/pgpass");
    spind(qw(discover shop service=shop), @PARALLEL);
    is(connections('service=shop'), 3, 'every connection uses the service file, TLS and the password file');
}
{
    my $uri = "postgresql://reader:open%20sesame\@127.0.0.1:$port/postgres?sslmode=require";
    spind('discover', $uri, 'shop', @PARALLEL, "--state=$folder/state");
    is(connections($uri, "--state=$folder/state"), 3, 'or the password of a URI');
    unlike(slurp_file("$folder/state"), qr/sesame/, 'which is not stored');
}

my ($pgbouncer) = grep { -x } map { "$_/pgbouncer" } split(/:/, $ENV{PATH}), '/usr/sbin';
my $SETTINGS = q{SELECT md5(string_agg(name || setting, ',')) FROM pg_settings WHERE name <> 'application_name'};

sub through_pool
{
    my ($mode, $size, $connections) = @_;
    write_file("$folder/users", qq{"reader" ""\n});
    write_file("$folder/pool.ini", <<"END");
[databases]
postgres = host=$host port=$port
[pgbouncer]
unix_socket_dir = $folder
listen_port = $port
auth_type = trust
auth_file = $folder/users
pool_mode = $mode
default_pool_size = $size
END
    my $pool = IPC::Run::start([ $pgbouncer, '-q', "$folder/pool.ini" ]);
    wait_for(sub { -S "$folder/.s.PGSQL.$port" });
    my @pool = ('-h', $folder, '-U', 'reader');
    local $ENV{XDG_STATE_HOME} = PostgreSQL::Test::Utils::tempdir();
    my $settings = sub { join '', run_command([ 'psql', '-XAt', @pool, '-c', $SETTINGS ]) };
    my $before = $settings->();
    my $name = "a pool of $size in $mode mode";

    is(found(@pool, @PARALLEL), $FOUND, "$name: the same dependencies");
    my ($id) = spind(qw(discover shop), @pool, @PARALLEL)->{out} =~ /^ *(\d+) .*orders \(customer_id\)/m;
    is(connections(@pool), $connections, "$name: as many connections as there are");
    spind('accept', $id, @pool);
    prints([ 'check', @pool ], qr/^ *$id +200 /m, "$name: check", 1);
    prints([ 'orphans', $id, @pool ], qr/missing +2001$/m, "$name: orphans");
    is($settings->(), $before, "$name: other clients inherit no setting");
    $pool->kill_kill;
    unlink "$folder/.s.PGSQL.$port";
    return;
}

SKIP:
{
    skip 'needs pgbouncer', 1 unless $pgbouncer;
    through_pool('session', 10, 3);
    through_pool('transaction', 10, 3);
    through_pool('transaction', 1, 1);
}

done_testing();
