# What a cache spares, where it lies, and that it can be lost or damaged at any time.
use strict;
use warnings;
use File::Find;
use File::Temp;
use List::Util qw(sum0);
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $node = new_server('', extra => [ '--no-locale', '--encoding=UTF8', '--data-checksums' ], allows_streaming => 1);
my $CACHED = q{SET spind.cache_limit = '100MB';};

sql(q{
    CREATE SCHEMA shop;
    CREATE TABLE shop.customers AS SELECT i AS id, md5(i::text)::uuid AS token FROM generate_series(1, 2000) i;
    CREATE TABLE shop.orders (id int, customer_id int, token uuid) WITH (fillfactor = 10);
    INSERT INTO shop.orders SELECT i, i % 2050 + 1, md5((i % 2050 + 1)::text)::uuid FROM generate_series(1, 30000) i;
    VACUUM});
my $in_range = sql(q{SELECT count(*) FROM shop.orders WHERE ctid < '(1024,0)'});

sub files
{
    my @files;
    find({ wanted => sub { push @files, $_ if -f }, no_chdir => 1 }, $_)
      for glob(($_[0] // $node->data_dir) . '/base/*/pgsql_tmp_spind');
    @files = sort @files;
    return @files;
}

sub files_count { return scalar(() = files()) }

sub bytes { return sum0(map { -s } files()) }

# Returns the rows read and reused, if the results are those of a full run.
sub run
{
    my ($settings) = @_;
    my ($cached, $full, $rows) = split /\n/, sql(($settings // $CACHED) . digest_of(q{spind_discover('shop')})
          . digest_of(q{spind_discover('shop', store => false)})
          . q{SELECT rows_read, rows_reused FROM spind_runs WHERE label = 'shop' ORDER BY run_id DESC LIMIT 1});
    return $cached eq $full ? $rows : "$cached for $full";
}

sub pages_read_by
{
    my $pages = q{SELECT pg_stat_get_xact_blocks_fetched('shop.orders'::regclass);};
    my @said = split /\n/, sql("BEGIN; SET spind.max_workers = 0; $pages $_[0]; $pages COMMIT");
    return $said[-1] - $said[0];
}

is(run(''), '32000|0', 'by default a run reads all');
is_deeply([ files() ], [], 'and keeps nothing');
is(run(), '32000|0', 'so does the first with a cache');
is(sql(q{SELECT counters->'cache_bytes' FROM spind_runs WHERE is_current}) - bytes() >= 0, 1, 'which tells its size');
is(run(), '0|32000', 'the next reads nothing');
cmp_ok(pages_read_by("$CACHED $SHOP_RUN"), '<', 10, 'but the visibility map');
sql(q{SELECT spind_declare('shop.orders', '{customer_id}', 'shop.customers', '{id}')});
cmp_ok(pages_read_by('SELECT count(*) FROM spind_check()'), '<', 10, 'as does a check, whatever its settings');
is(sql('SELECT orphan_rows FROM spind_check()'), 700, 'which counts right');

sql('DELETE FROM shop.orders WHERE id = 5');
is(run(), ($in_range - 1) . '|' . (32000 - $in_range), 'a deleted row costs its range');
is(run(), ($in_range - 1) . '|' . (32000 - $in_range), 'each time');
sql('VACUUM shop.orders');
run();
is(run(), '0|31999', 'until vacuum has been there');
sql(q{UPDATE shop.orders SET customer_id = 0 WHERE id = 6; VACUUM shop.orders});
is(run(), ($in_range - 1) . '|' . (32000 - $in_range), 'a change that vacuum has covered is seen too');
$node->restart;
is(run(), '0|31999', 'a restart keeps the cache');

# Damage.
my @damages = (
    [ 'a changed byte in each file' => sub { open my $file, '+<', $_[0] or die; seek $file, 60, 0; print $file "\xA5\x5A" } ],
    [ 'files that are cut short' => sub { truncate $_[0], 50 } ],
    [ 'missing files' => sub { unlink $_[0] } ]);
for my $case (@damages)
{
    my ($name, $damage) = @$case;
    for my $settings ('', $WORKERS)
    {
        $damage->($_) for grep { !/manifest$/ } files();
        is(sql("$settings SELECT orphan_rows FROM spind_check()"), 700, "a check gets by with $name");
        like(error_of("$CACHED $settings $SHOP_RUN"), qr/\A[^\n]*NOTICE: .*the cache is damaged(?!.*(?:ERROR|WARNING))/s,
            'a run tells of them');
        is(run(), '0|31999', 'and has built it anew');
    }
    $damage->($_) for grep { /manifest$/ } files();
    is(run(), '31999|0', "so it is for the manifest");
}

# Most runs need only a few of the files, and meet the others later.
my ($largest) = sort { -s $b <=> -s $a } files();
$damages[0][1]->($largest);
sql('DELETE FROM shop.orders WHERE id = 29999');
like(run("$CACHED $WORKERS"), qr/^\d+\|\d+$/, 'one damaged file among good ones');
sql('VACUUM shop.orders');

# One that is not of the label's current run.
run();
my %earlier = map { $_ => slurp_file($_) } files();
sql('DELETE FROM shop.orders WHERE id = 7; VACUUM shop.orders');
run();
unlink files();
append_to_file($_, $earlier{$_}) for keys %earlier;
is(run(), '31997|0', 'an older cache is ignored');
sql("BEGIN; $CACHED $SHOP_RUN ROLLBACK");
is(run(), '31997|0', 'and so is that of a run that was rolled back');

# A duplicate is remembered for as long as the ranges that hold it stay.
sql(q{
    CREATE SCHEMA grid;
    CREATE TABLE grid.cells (x int, y int) WITH (fillfactor = 10);
    INSERT INTO grid.cells SELECT i % 60000 / 250, i % 250 FROM generate_series(0, 60000) i;
    CREATE TABLE grid.marks AS SELECT i / 20 AS x, i % 20 AS y FROM generate_series(0, 399) i});
my $keys = q{spind_discover('grid', search => 'keys')};
for my $step ([ 'SELECT', 0 ], [ 'INSERT INTO grid.cells VALUES (999, 1)', 0 ],
    [ q{DELETE FROM grid.cells WHERE (x, y) = (0, 0) AND ctid > '(1024,0)'}, 1 ],
    [ 'INSERT INTO grid.cells VALUES (100, 100)', 0 ])
{
    sql("$step->[0]; VACUUM grid.cells");
    is(sql("$CACHED SELECT count(*) FROM $keys WHERE ref_table = 'cells' AND ref_columns = '{x,y}' AND dep_columns = '{x,y}'"),
        $step->[1], "a composite key follows its duplicates: $step->[0]");
}
sql(q{DELETE FROM spind_runs WHERE label = 'grid'; DROP SCHEMA grid CASCADE});

# Limits.
my $whole = bytes();
for my $settings (q{SET spind.cache_limit = '150kB';}, q{SET spind.cache_limit = '1kB';})
{
    my ($limit) = $settings =~ /(\d+)kB/;
    run($settings);
    cmp_ok(bytes(), '<=', $limit * 1024, "it stays within ${limit}kB, of the $whole bytes that it could use");
    like(run($settings), $limit > 1 ? qr/^[1-9]\d*\|[1-9]/ : qr/^31997\|0$/, 'and spares what fits');
}

run();
like(error_of(qq{$CACHED SET temp_file_limit = '${\ int(bytes() / 1024 - 1)}kB';
                 SELECT FROM spind_discover(tables => '{shop.customers}', label => 'more')}),
    qr/WARNING: +there is no room for a cache/, "a role's caches count together against temp_file_limit");

# Texts are kept with each range, and whatever else the run reads, a type has the same tokens.
sql(q{CREATE SCHEMA blog; SET search_path = blog;
      CREATE TYPE kind AS ENUM ('Photograph', 'Newsletter');
      CREATE TABLE photographs AS SELECT generate_series(1, 80) AS id, current_date AS day;
      CREATE TABLE newsletters AS SELECT generate_series(201, 260) AS id;
      CREATE TABLE comments (part int, subject_type kind, subject_id int) PARTITION BY LIST (part);
      CREATE TABLE comments_1 PARTITION OF comments FOR VALUES IN (1);
      CREATE TABLE comments_2 PARTITION OF comments FOR VALUES IN (2);
      INSERT INTO comments SELECT part, 'Photograph'::kind, id FROM photographs, generate_series(1, 2) part
          UNION ALL SELECT part, 'Newsletter', id FROM newsletters, generate_series(1, 2) part;
      VACUUM});
sql("$CACHED SELECT FROM spind_discover('blog'); DROP TABLE blog.comments_1; CREATE TABLE blog.a (is_new boolean)");
is( sql(qq{$CACHED SELECT count(*) > 0 FROM spind_discover('blog');
           SELECT rows_read, rows_reused FROM spind_runs WHERE is_current AND label = 'blog';
           SELECT count(*) FROM spind_fk_suggestions WHERE condition ~ 'Photograph|Newsletter'}),
    "t\n0|280\n2", 'conditions are found after the first partition has gone');

# What cannot be proved is read.
sql(q{CREATE SCHEMA odd; SET search_path = odd;
      CREATE UNLOGGED TABLE unlogged AS SELECT 1 AS n;
      CREATE TABLE named AS SELECT 'shop.orders'::regclass AS name FROM generate_series(1, 10);
      CREATE TABLE nested AS SELECT ARRAY[1] AS list FROM generate_series(1, 100);
      CREATE TABLE plain AS SELECT 1 AS n FROM generate_series(1, 1000);
      VACUUM});
my $odd = q{SELECT count(*) >= 0 FROM spind_discover('odd', nested => true);};
is(sql("$CACHED $odd $odd SELECT rows_read, rows_reused FROM spind_runs WHERE is_current AND label = 'odd'"),
    "t\nt\n111|1000", 'unlogged tables, names of objects and nested values are read each time');

sql(q{CREATE TABLE odd.large AS SELECT repeat('x', 40000000) AS ballast; VACUUM odd.large});
is(sql("$CACHED $odd SET spind.work_mem = '1MB'; $odd SELECT column_name FROM spind_skipped WHERE table_name = 'large'"),
    "t\nt\nballast", 'and so is a value that less memory would not hold');

# Who can get at it.
is(scalar(grep { (stat)[2] & 077 } files()), 0, "only the server's user can read the files");
sql('CREATE ROLE clerk; GRANT USAGE ON SCHEMA shop TO clerk; GRANT SELECT ON shop.customers TO clerk');
is(run("SET ROLE clerk; $CACHED"), '2000|0', 'each role has a cache of its own');
$node->backup('copy');
is_deeply([ files($node->backup_dir . '/copy') ], [], 'a base backup has none');
$node->stop;
command_ok([ 'pg_checksums', '--check', $node->data_dir ], 'and pg_checksums passes over it');
$node->start;

# Temporary files may lie on another file system.
my $space = File::Temp::tempdir(CLEANUP => 1, -w '/dev/shm' ? (DIR => '/dev/shm') : ());
sql("CREATE TABLESPACE aside LOCATION '$space'; DELETE FROM spind_runs");
run("$CACHED SET temp_tablespaces = aside;");
is(run(), '0|31997', 'files from another tablespace');
is_deeply([ temporary_files() ], [], 'leave nothing there');

# Its end.
sql("$CACHED $odd");
my $first = hold("$CACHED SET client_min_messages = warning; SELECT count(*) FROM spind_discover('blog')");
run();
$first->query_safe('COMMIT');
$first->quit;
is(sql("$CACHED SELECT count(*) > 0 FROM spind_discover('blog');
        SELECT rows_read FROM spind_runs WHERE is_current AND label = 'blog'; DELETE FROM spind_runs WHERE label = 'blog'"),
    "t\n0", 'no run clears away the cache of one that has yet to commit');
my $both = files_count();
sql(q{DELETE FROM spind_runs WHERE label = 'odd'});
ok(files_count() > 0 && files_count() < $both, 'a cache goes with its label');
run('');
is(files_count(), 0, 'or with a run that wants none');
sql("BEGIN; $CACHED $odd ROLLBACK");
run('');
is(files_count(), 0, 'which also clears away one that never had a run');
run();
sql('DROP SCHEMA odd CASCADE; BEGIN; DROP EXTENSION spind; ROLLBACK');
is(run(), '0|31997', 'other drops leave it');
for my $drop ('DROP EXTENSION spind', 'DROP SCHEMA public CASCADE; CREATE SCHEMA public')
{
    sql($drop);
    is_deeply([ glob($node->data_dir . '/base/*/pgsql_tmp_spind') ], [], "but not $drop");
    sql('CREATE EXTENSION spind');
    run();
}
$node->safe_psql('template1', 'DROP DATABASE postgres');
is(files_count(), 0, 'nor DROP DATABASE');

done_testing();
