# Without the extension, the command gives way to migrations, and survives what goes wrong.
use strict;
use warnings;
use Command;
use Outside;
use Spind;
use Test::More;

my $node = new_plain_server('shared_buffers = 1MB');
my @reader = qw(-U reader);
my $IS_HELD = q{SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)
                WHERE usename = 'reader' AND relation = 'shop.lines'::regclass AND granted};

sub cancels { return scalar(() = PostgreSQL::Test::Utils::slurp_file($node->logfile) =~ /due to user request/g) }

{
    my $run = start_slowly(qw(--no-store -q --set=spind.read_rate=500kB --set=spind.lock_wait=1min));
    wait_for($IS_HELD);
    sql('ALTER TABLE shop.lines ALTER place SET DEFAULT 1');
    is(finish($run)->{out} . $run->{error}, $FOUND, 'a table is read on from the row at which it gave way');
    cmp_ok(cancels(), '>', 0, 'its statement was cancelled');
}

{
    sql('ALTER ROLE reader CONNECTION LIMIT 1');
    wait_for(q{SELECT count(*) = 0 FROM pg_stat_activity WHERE usename = 'reader'});
    my $run = start_slowly(qw(--no-store -q));
    my $migration = hold('LOCK shop.lines');
    is(sql(q{SELECT count(*) FROM pg_stat_activity WHERE usename = 'reader'}), 1,
        'a single connection frees a table between two ranges');
    $migration->quit;
    is(finish($run)->{out} . $run->{error}, $FOUND, 'and goes on afterwards');
    sql('ALTER ROLE reader CONNECTION LIMIT -1');
}

{
    my $migration = hold('LOCK shop.customers');
    like(spind(qw(discover shop --no-store --set=spind.lock_wait=100ms), @reader)->{error},
        qr/shop.customers: locked by another session for longer than spind.lock_wait/, 'a table that stays locked');
    $migration->query_safe('CLUSTER shop.customers USING customers_pkey');
    my $run = start_spind(qw(discover shop -q --no-store --format=csv --set=spind.lock_wait=1min), @reader);
    wait_for(q{SELECT count(*) FROM pg_stat_activity WHERE usename = 'reader' AND query ~ 'pg_locks'});
    $migration->query_safe('COMMIT');
    $migration->quit;
    is(finish($run)->{out} . $run->{error}, $FOUND, 'a migration that is under way is waited for');
}

{
    my @changes = ('TRUNCATE %s', 'DROP TABLE %s', 'ALTER TABLE %s ALTER a TYPE text', 'ALTER TABLE %s ALTER b TYPE int USING 1',
        'ALTER TABLE %s DROP a, ADD a int', 'ALTER TABLE %1$s RENAME b TO d; ALTER TABLE %1$s RENAME c TO b; ALTER TABLE %1$s RENAME d TO c',
        'ALTER TABLE %1$s RENAME TO aside; CREATE TABLE %1$s AS TABLE shop.aside; GRANT SELECT ON %1$s TO reader');
    sql(join '', map { "CREATE TABLE shop.t$_ AS SELECT 1 AS a, 'b' AS b, 'c' AS c; GRANT SELECT ON shop.t$_ TO reader;" } 0 .. @changes + 1);
    sql(q{CREATE TABLE shop.parts (a int) PARTITION BY LIST (a); CREATE TABLE shop.part PARTITION OF shop.parts DEFAULT;
          GRANT SELECT ON shop.parts TO reader});
    my $run = start_slowly(qw(--jobs=1 --label=changed));
    sql(join ';', 'BEGIN', (map { sprintf $changes[$_], "shop.t$_" } 0 .. $#changes),
        'REVOKE SELECT ON shop.t7 FROM reader', 'ALTER TABLE shop.t8 ADD d int, ALTER a SET NOT NULL',
        'ALTER TABLE shop.parts DETACH PARTITION shop.part', 'COMMIT');
    finish($run);
    is(join('', sort map { s/^(?:.*?,){3}|,\w+$//gr } split /^/, spind(qw(list skipped --format=csv), @reader)->{out}),
        join('', map({ qq{$_,,"dropped, truncated, rewritten or altered during the run"\n} } 'parts', map { "t$_" } 0 .. 6),
            "t7,,permission denied\n", "table_name,column_name,reason\n"),
        'a table that would be misread is skipped, and one that has changed harmlessly is not');
    sql('DROP TABLE IF EXISTS shop.aside, shop.parts, shop.part, ' . join ', ', map { "shop.t$_" } 0 .. 8);
}

spind(qw(discover shop), @reader);
my $stored = found_stored(@reader);
like($stored, qr/,shop,shop,orders,/, 'a first run is stored');

sub leaves_all_as_it_was
{
    my ($fault) = @_;
    wait_for(q{SELECT count(*) = 0 FROM pg_stat_activity WHERE usename = 'reader'});
    is(join('', glob("$ENV{TMPDIR}/*"), found_stored(@reader)), $stored, "$fault leaves no file, and the last results");
    return;
}

{
    my $run = start_slowly('-q', '--set=spind.read_rate=1kB', @PARALLEL);
    $run->{process}->signal('TERM');
    is(finish($run)->{status} . " $run->{error}", "15 spind: error: cancelled\n", 'a signal ends it');
    leaves_all_as_it_was('a signal');
}

for my $victims (q{query ~ 'COPY'}, q{query ~ 'array_agg'})
{
    my $run = start_slowly('-q', '--set=spind.read_rate=200kB', @PARALLEL);
    wait_for("SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename = 'reader' AND $victims");
    like(finish($run)->{status} / 256 . " $run->{error}", qr/\A2 spind: error: .*connection.*\n\z/, "a lost connection: $victims");
    leaves_all_as_it_was('that');
}

fails_with([ qw(discover -q shop --set=spind.temp_limit=10kB), @reader, @PARALLEL ],
    qr/temporary file size exceeds "spind.temp_limit" \(10kB\)\n.*/, 'the limit on files');
leaves_all_as_it_was('that');
{
    local $ENV{TMPDIR} = '/nonexistent';
    fails_with([ qw(discover -q shop), @reader ],
        qr/could not create a temporary file in "\/nonexistent": No such file or directory\n.*TMPDIR.*/, 'no place for them');
}

{
    sql(q{CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
          CREATE FOREIGN TABLE shop.later (id int) SERVER files OPTIONS (program 'seq 5');
          CREATE VIEW shop.early AS SELECT 1 AS one FROM pg_sleep(1)});
    my $run = start_spind(qw(discover --no-store -t shop.early -t shop.later));
    wait_for(q{SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'});
    sql('ALTER FOREIGN TABLE shop.later ALTER id TYPE real');
    like(finish($run)->{error}, qr/shop.later: dropped, truncated, rewritten or altered/, 'a foreign table whose type changes');
}

fails_with([qw(discover -q -t shop.early --set=statement_timeout=200ms)],
    qr/could not read shop.early: .*statement timeout\n.*statement_timeout=0.*/, 'a timeout');

sql(q{CREATE VIEW shop.failing AS SELECT 1 / (id - id) AS quotient FROM shop.customers});
fails_with([qw(discover -q -t shop.failing)], qr/could not read shop.failing: division by zero/, 'a view that fails');

done_testing();
