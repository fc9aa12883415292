# The file in which the command keeps its records where the database has no extension.
use strict;
use warnings;
use Command;
use Digest::MD5 qw(md5_hex);
use File::Copy qw(copy);
use File::Spec;
use JSON::PP;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $tables = q{
    CREATE TABLE customers (id integer PRIMARY KEY);
    CREATE TABLE products (id integer PRIMARY KEY);
    INSERT INTO customers SELECT generate_series(1, 100);
    INSERT INTO products SELECT generate_series(1001, 1070);
    CREATE TABLE orders AS
        SELECT i % 101 + 1 AS customer_id, i % 70 + 1001 AS product_id FROM generate_series(1, 700) i;
    GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader;};
my $node = new_server(undef, allows_streaming => 1);
sql("DROP EXTENSION spind; CREATE ROLE reader LOGIN; $tables");

my $scratch = File::Spec->rel2abs(PostgreSQL::Test::Utils::tempdir());
@ENV{qw(PGHOST PGPORT PGDATABASE HOME)} = ($node->host, $node->port, 'postgres', "$scratch/home");
delete $ENV{XDG_STATE_HOME};

sub mode_of { return sprintf '%o', (stat $_[0])[2] & 0777 }

sub files_in
{
    return [ sort grep { !/^\.\.?$/ } slurp_dir($_[0]) ];
}

sub sqlite
{
    my ($file, @statements) = @_;
    IPC::Run::run([ 'sqlite3', '-init', '/dev/null', '-batch', $file, @statements ], '>', \my $out) or die 'sqlite3';
    return $out =~ s/\n\z//r;
}

sub rows_of
{
    my $run = spind(@_, '--format=json');
    return $run->{status} eq '0' ? decode_json($run->{out}) : die "spind @_: $run->{error}";
}

sub notes_in
{
    return join ' ', sort map { $_->{note} } @{ rows_of(qw(list decisions), @_) };
}

sub discover
{
    my $run = spind('discover', @_);
    return $run->{error} =~ /with state file "(.*)"/ && $run->{status} eq '0' ? $1 : die "@_: $run->{error}";
}

sub copy_of
{
    my ($file, $name) = @_;
    copy($file, "$scratch/$name") or die $!;
    return "$scratch/$name";
}

# The default file
spind(split) for 'suggest', 'list decisions', 'changes', 'check', 'export json';
prints([qw(discover --no-store)], qr/customer_id/, 'a run that stores nothing works');
ok(!-e $ENV{HOME}, '... and like the commands that only read, it creates nothing');

my $umask = umask 0;
my $default = discover('-d', 'dbname=postgres password=hunter2');
umask $umask;
my $directory = "$ENV{HOME}/.local/state/spind";
like($default, qr{^\Q$directory\E/postgres\.\d+\.[0-9a-f]{8}\.sqlite$}, 'the default file is named for its database');
is(mode_of($default) . ' ' . mode_of($directory), '600 700', '... is private');
is(scalar @{ files_in($directory) }, 1, '... has no journal at rest');
unlike(slurp_file($default), qr/hunter2|\Q${\ $node->host}\E/, '... and holds no password or address');
prints([qw(accept 1 --note first)], qr/accepted/, 'a decision');
is(notes_in(), 'first', '... is there for the next command');

sql('CREATE DATABASE "../a b"');
{
    local $ENV{XDG_STATE_HOME} = "$scratch/xdg";
    $node->safe_psql('../a b', $tables);
    like(discover('-d', '../a b'), qr{^\Q$scratch\E/xdg/spind/___a_b\.}, 'XDG_STATE_HOME counts, and a name is made safe');
    sql('ALTER DATABASE "../a b" RENAME TO other');
    like(discover('-d', 'other'), qr{/___a_b\.}, 'a renamed database keeps its file');
}
my $odd = "$scratch/a?mode=memory#%41 \xc3\xa9";
ok(discover('--state', $odd) && -s $odd, 'any name can be a file');

# The format
my $version = sqlite($default, 'PRAGMA user_version');
is(sqlite($default, '.schema') . "\n", slurp_file("test/t/lib/state_format_$version.sql"),
    'a change to the tables or to the fields of a record comes with a new format version');

# Files that cannot be used
sub is_refused
{
    my ($file, $pattern, $name) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my $digest = sub { md5_hex(join "\0", -f $file && -r _ ? slurp_file($file) : '', @{ files_in($scratch) }) };
    my $before = $digest->();
    fails_with([ @$_, '--state', $file ], qr/(?=.*\Q$file\E).*$pattern.*\nspind: hint: .*/s, "$_->[0] refuses $name")
      for [qw(discover --quiet)], [qw(reject 1)];
    is($digest->(), $before, '... and leaves it as it was');
    return;
}

sub edited
{
    my ($name, $edit) = @_;
    local $_ = slurp_file($default);
    $edit->();
    append_to_file("$scratch/$name", $_);
    return "$scratch/$name";
}

my $newer = copy_of($default, 'newer');
sqlite($newer, 'PRAGMA user_version = 1000');
is_refused($newer, qr/has format 1000, but/, 'a later format');
sqlite("$scratch/foreign", 'CREATE TABLE runs (a)');
is_refused("$scratch/foreign", qr/is not a state file/, "another program's database");
is_refused(edited('text', sub { $_ = "\n" }), qr/is not a state file/, 'a text file');
is_refused(edited('short', sub { chop }), qr/is damaged/, 'a file that lacks a byte');
is_refused(edited('shorter', sub { $_ = substr $_, 0, -4096 }), qr/is damaged/, 'a file that lacks a page');
is_refused(edited('holed', sub { substr($_, -4096) = 'x' x 4096 }), qr/is damaged/, 'a file with a bad page');
is_refused($ENV{HOME}, qr/it is a directory/, 'a directory');
is_refused('/dev/null', qr/not a regular file/, 'a device');
my $closed = copy_of($default, 'closed');
chmod 0, $closed;
is_refused($closed, qr/Permission denied/, 'an unreadable file');

mkdir "$scratch/shelf";
my $copy = copy_of($default, 'shelf/copy');
for my $modes ([ 0400, 0700, 'a read-only file' ], [ 0600, 0500, 'a read-only directory' ])
{
    chmod $modes->[0], $copy;
    chmod $modes->[1], "$scratch/shelf";
    is(notes_in('--state', $copy), 'first', "$modes->[2] can be read");
    is_deeply(files_in("$scratch/shelf"), ['copy'], '... without a trace');
    is_refused($copy, qr/Permission denied/, $modes->[2]);
}
my $locks = hold('LOCK orders');
fails_with([ qw(discover --quiet --state), "$scratch/$_" ], qr/could not write state file .*/s,
    "a run that could not store in $_ fails before it reads")
  for 'shelf/new', 'missing/new';
$locks->quit;
chmod 0700, "$scratch/shelf";

# Which database a file belongs to
my $another = qr/state file .* belongs to another database\n.*"postgres" \(OID.*this is "%s" \(OID.*spind import .*/s;
fails_with([ qw(suggest -d other --state), $default ], sprintf($another, 'other'), 'another database is refused');
is(discover('-U', 'reader'), $default, 'a plain role can tell the database');

$node->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'base', has_streaming => 1);
$standby->start;
is(discover('-d', $standby->connstr('postgres')), $default, 'a standby is the same database');
$standby->stop;

my $withhold = 'REVOKE EXECUTE ON FUNCTION pg_control_system() FROM PUBLIC';
sql($withhold);
is(discover('-U', 'reader'), $default, 'the file is found once the server withholds its identifier');
{
    local $ENV{XDG_STATE_HOME} = "$scratch/withheld";
    my $first = discover('-U', 'reader');
    sql('CREATE TABLE later ()');
    is(discover('-U', 'reader') . discover(), $first x 2, '... and one made meanwhile is found again');
}

# Its database has the same name and OID, but its tables have other OIDs.
my $restored = PostgreSQL::Test::Cluster->new('restored');
$restored->init;
$restored->start;
$restored->safe_psql('postgres', "CREATE TABLE earlier (); CREATE ROLE reader LOGIN; $withhold; $tables");
my @there = ('-d', $restored->connstr('postgres'));
fails_with([ 'suggest', @there, @$_, '--state', $default ], sprintf($another, 'postgres'), "so is a restored one @$_")
  for [], [qw(-U reader)];
like(spind('discover', @there)->{error}, qr/"spind import \Q$default\E" takes over/, 'its new default file names the old');
prints([ 'import', $default, @there ], qr/Imported 1 decision/, '... whose decisions it can import');
is(notes_in(@there), 'first', '... with their notes');
$restored->stop;

# Two commands at once
my $shared = "$scratch/shared";
sql('CREATE TABLE wide (' . join(', ', map { "c$_ integer" } 1 .. 8) . ')');
my @runs = map { start_spind('declare', 'wide', "c$_", 'customers', '--note', $_, '--state', $shared) } 1 .. 8;
$_->{process}->finish for @runs;
is(join(' ', sort map { $_->{out} =~ /(\d+)/ ? $1 : $_->{error} } @runs), '1 2 3 4 5 6 7 8', 'eight first writers get eight ids');
is(notes_in('--state', $shared), '1 2 3 4 5 6 7 8', '... and lose nothing');

sql('CREATE VIEW gate AS SELECT true AS is_open FROM pg_advisory_xact_lock_shared(1)');
my $gate = hold($CLOSE_GATE);
my $slow = start_spind(qw(discover --table orders --table customers --table gate --label slow));
wait_for(q{SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'advisory'});
sql('CREATE TABLE returns (customer_id integer)');
prints([qw(declare returns customer_id customers --note meanwhile)], qr/declared/, 'a run that reads holds up no writer');
$gate->quit;
ok($slow->{process}->finish, '... and stores its results afterwards') or diag($slow->{error});
is(notes_in(), 'first meanwhile', '... beside what was written meanwhile, even of a table that it never saw');

my $writer = IPC::Run::start([ qw(sqlite3 -init /dev/null -batch), $default ],
    '<', \(my $typed = "BEGIN IMMEDIATE; DELETE FROM decisions; SELECT 'locked';\n"), '>', \(my $shown = ''));
$writer->pump until $shown =~ /locked/;
is(notes_in(), 'first meanwhile', 'a writer neither holds up a reader nor shows it half a change');
my ($patient, $impatient) = do {
    local $SIG{INT} = 'DEFAULT';
    map { start_spind(qw(reject 2 --note), $_) } 'patient', 'impatient';
};
for my $run ($patient, $impatient) { $run->{process}->pump until $run->{error} =~ /waiting for another command/ }
$impatient->{process}->signal('INT');
$impatient->{process}->finish;
like($impatient->{error}, qr/error: cancelled/, 'a writer says that it waits, and ends on Ctrl-C');
$writer->finish;
$patient->{process}->finish;
is(notes_in(), 'first meanwhile patient', '... or else takes its turn');

# Crashes and full disks
sql('CREATE SCHEMA many; CREATE TABLE many.alike AS SELECT ' . join(', ', map { "i AS c$_" } 1 .. 40)
      . ' FROM generate_series(1, 9) i');
my @large = (qw(discover many --quiet --search=all --max-arity=1 --state));
my $totals = 'PRAGMA integrity_check; SELECT count(*) FROM results; SELECT count(*) FROM decisions';
my $whole = copy_of($default, 'whole');
spind(@large, $whole);
my ($before, $after) = map { sqlite($_, $totals) } $default, $whole;
isnt($before, $after, 'a large run changes the file');

# The limit on a file's size ends the command at a known place: in the log, or as that is moved.
my %outcomes;
for my $kilobytes (map { int((-s $whole) / 1024 * $_) } 0.15, 0.3, 0.5, 0.7, 0.9, 0.98)
{
    my $file = copy_of($default, "crash$kilobytes");
    chmod 0600, $file;
    IPC::Run::run([ 'bash', '-c', "umask 0; ulimit -c 0 -f $kilobytes; exec spind \"\$@\"", '-', @large, $file ], '&>', \my $out);
    is(join(' ', map { mode_of($_) } glob "$file-*"), '600 600', 'a crash leaves journals, which are private');
    is(notes_in('--state', $file), 'first meanwhile patient', '... and the next command works');
    ++$outcomes{ sqlite($file, $totals) };
}
is_deeply([ sort keys %outcomes ], [ sort $before, $after ], 'after a crash a run is there whole, or not at all');

SKIP:
{
    my @unshare = qw(unshare --user --map-root-user --mount);
    mkdir "$scratch/disk";
    skip 'needs user namespaces', 2 if system("@unshare mount -t tmpfs tmpfs '$scratch/disk' >/dev/null 2>&1");
    my $script = 'mount -t tmpfs -o size=$1 tmpfs "$2" && cd "$2" && cp "$3" state && file=$3 && shift 3 &&
                  { spind "$@" state; cmp state "$file" && ls -A; }';
    IPC::Run::run(
        [ @unshare, 'sh', '-c', $script, '-', 65536 + -s $default, "$scratch/disk", $default, '-U', sql('SELECT user'), @large ],
        '>', \my $left, '2>', \my $error);
    like($error, qr/^spind: error: could not write state file "state": No space left/, 'a full disk is named');
    is($left, "state\n", '... and the file stays as it was');
}

done_testing();
