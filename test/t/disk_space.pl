# With no limit set, a run stops while the disk of its temporary files still has room.
use strict;
use warnings;

# In namespaces of its own, any user can mount a small file system, and it goes with the test.
BEGIN
{
    my @unshare = qw(unshare --user --map-current-user --keep-caps --mount);
    exec @unshare, $^X, (map { "-I$_" } @INC), $0, 'may_mount'
      if !@ARGV && system("@unshare mount -t tmpfs tmpfs . >/dev/null 2>&1") == 0;
}

use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

plan skip_all => 'needs user namespaces' unless @ARGV;

my $node = new_server();
my $stored = load_shop();
my $results = digest_of(q{spind_discover('shop', store => false)});
my $needed = sql("$WORKERS $SHOP_RUN SELECT max(temp_bytes) FROM spind_runs") =~ s/.*\n//r;

my $disk = PostgreSQL::Test::Utils::tempdir();
my $capacity = 100 * $needed;
system_or_bail('mount', '-t', 'tmpfs', '-o', "size=$capacity", 'tmpfs', $disk);
sql("CREATE TABLESPACE small LOCATION '$disk'");

# Someone else takes all but this much.
sub leave_free
{
    system_or_bail('fallocate', '--length', int($capacity - $_[0]), "$disk/other");
    return;
}

my $on_small = "$WORKERS SET temp_tablespaces = small;";
my $stops = qr/too little disk space.*pg_tblspc.* has [1-9]\d*kB free.*temp_tablespaces/s;

leave_free(9 * $needed);
is(sql("$on_small $results"), $stored, 'a disk that is nine tenths full serves a small run');

my $gate = hold($CLOSE_GATE);
my $run = start_run("$on_small $GATED_RUN", 'advisory');
leave_free(2 * $needed);
$gate->quit;
like(finish_run($run), $stops, 'a run stops when others fill the disk');
is_unharmed('a disk that others fill');

like(error_of("$on_small $results"), $stops, 'a run does not start to take the last of a disk');
like(error_of("$on_small SET spind.temp_limit = '1TB'; $results"), $stops, '... whatever its limit');
leave_free($needed);
like(error_of("$WORKERS SET temp_tablespaces = small, pg_default; SET spind.chunk_rows = 1000; $results"),
    $stops, '... or of one among several');

leave_free($needed / 10);
my (undef, $complaint) = run_command([ 'env', "TMPDIR=$disk", qw(spind discover shop), $node->connstr('postgres'),
    '--state', PostgreSQL::Test::Utils::tempdir() . '/state' ]);
like($complaint, qr/too little disk space is left for temporary files in "$disk".*TMPDIR/s, '... nor does the command');

system_or_bail('umount', $disk);
done_testing();
