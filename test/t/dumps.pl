# Ids, decisions, runs, suggestions and history come through pg_dump attached to the same columns.
use strict;
use warnings;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $node = new_server();
# What default privileges gave a role must not outlast it in a dump.
sql(q{
    CREATE ROLE keeper LOGIN;
    CREATE ROLE clerk LOGIN;
    ALTER DATABASE postgres OWNER TO keeper;
    DROP EXTENSION spind;
    CREATE ROLE leaver;
    ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO leaver;
    ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO leaver;
    CREATE EXTENSION spind;
    DROP OWNED BY leaver;
    DROP ROLE leaver});
my $file = $node->basedir . '/dump';
my $queries = slurp_file('test/upgrade/dumped.sql');

sub in_copy { return $node->safe_psql('copy', "SET client_min_messages = error; $_[0]") }

sub take_dump { return succeeds('pg_dump', '--file', $file, @_, 'postgres') }

sub restore { return succeeds('pg_restore', '--dbname=copy', @_, $file) }

sub succeeds
{
    local $Test::Builder::Level = $Test::Builder::Level + 2;
    return $node->command_checks_all([@_], 0, [], [qr/^$/], "@_" =~ s/\S*\Q$file\E//r);
}

sub empty_copy
{
    sql('DROP DATABASE IF EXISTS copy; CREATE DATABASE copy OWNER keeper');
    in_copy($_[0]) if @_;
    return;
}

sub is_same
{
    my ($name, $prefix) = (@_, '');
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    return is_deeply([ split /\n/, in_copy($prefix . $queries) ], [ split /\n/, sql($prefix . $queries) ], $name);
}

take_dump('--format=custom', '--username=keeper');
empty_copy('CREATE EXTENSION spind');
restore('--username=keeper');

sql(slurp_file('test/upgrade/store.sql'));
sql(slurp_file('test/upgrade/soft_delete.sql'));
is(sql('SELECT max(deleted_orphan_rows) FROM spind_fk_suggestions'), 56, 'deleted rows have orphans');
like(sql(q{SELECT * FROM spind_decisions WHERE decision = 'declared'}),
    qr/\|app\|renamed\|\{second,tenant\}\|app\|a "parent"\|/, 'a decision has followed the renames');
# The history of the old table has the id that the new one took over.
sql(q{SET ROLE keeper;
      ALTER TABLE app.photos RENAME TO old_photos;
      CREATE TABLE app.photos AS TABLE app.old_photos;
      SELECT count(*) FROM spind_check()});

take_dump('--format=custom');
empty_copy();
restore();
is_same('a restore keeps everything');
is_same('and what each role sees', "SET ROLE $_;") for qw(keeper clerk);
is(in_copy('SELECT (SELECT count(*) FROM spind_inds) + (SELECT count(*) FROM spind_sketches)'),
    0, 'but for what can be computed again');
succeeds('pg_restore', '--dbname=copy', '--data-only', '--schema=spind_internal', $file);
is_same('restoring twice adds nothing');
restore('--clean');
is_same('nor does --clean');

my $declared = q{(SELECT id FROM spind_decisions WHERE decision = 'declared')};
is(in_copy("SELECT value FROM spind_orphans($declared)"), '(-11,-1)', 'an id means the same columns');
my $next_night = q{
    BEGIN;
    SET ROLE keeper;
    INSERT INTO app.likes VALUES (21, 'photo');
    SELECT id, condition, orphans_before, orphan_rows, change FROM spind_check() ORDER BY id;
    SELECT count(*) FROM spind_discover('app', nested => true);
    SELECT run_id, id, condition, orphans_before, orphan_rows, change FROM spind_history
    WHERE label = 'app' AND is_latest ORDER BY id;
    SELECT spind_declare('app.child', '{second}', 'app.posts');
    COMMIT};
my $continued = in_copy($next_night);
like($continued, qr/\|owner_type = 'photo'\|0\|1\|more_orphans/, 'a check counts a condition at once');
is($continued, sql($next_night), 'the history and the ids go on as in the original');

take_dump('--format=custom');
empty_copy();
restore('--jobs=4');
is_same('a parallel restore');

empty_copy();
restore('--schema-only');
restore('--data-only', '--disable-triggers');
# A short row may fill a gap in an earlier page, so the table can have them in any order.
in_copy(q{SET session_replication_role = replica;
    WITH taken AS (DELETE FROM spind_internal.dumped RETURNING *)
    INSERT INTO spind_internal.dumped SELECT * FROM taken ORDER BY kind});
succeeds('pg_dump', '--format=custom', '--file', $file, 'copy');
in_copy('TABLE spind_decisions');
is_same('with triggers disabled, the first call takes the rows in');
empty_copy();
restore();
is_same('and a dump before that call has them');

for my $options ('--inserts', '--column-inserts')
{
    take_dump($options);
    empty_copy();
    succeeds('psql', '-Xq', '--dbname=copy', '--file', $file);
    is_same($options);
}

sql('REVOKE ALL ON ALL TABLES IN SCHEMA public FROM PUBLIC; REVOKE ALL ON ALL SEQUENCES IN SCHEMA public FROM PUBLIC');
take_dump('--format=custom', '--username=keeper', '--no-privileges');
sql('GRANT SELECT ON spind_runs, spind_decisions, spind_fk_suggestions, spind_history, spind_changes TO PUBLIC');
empty_copy('CREATE EXTENSION spind');
restore('--username=keeper');
is_same('a plain owner dumps after REVOKE ALL ON ALL TABLES, and restores', 'SET ROLE keeper;');

take_dump('--username=clerk', '--data-only', '--exclude-schema=(app|bin)');
my $seen = slurp_file($file);
ok($seen =~ /customer_id/ && $seen !~ /photo|whole key/, 'a dump holds only what its role may see');

take_dump('--exclude-table=app.photos');
empty_copy();
like(($node->psql('copy', slurp_file($file)))[2], qr/^[^\n]*WARNING:  decision on suggestion \d+ was not restored\n[^\n]*$/,
    'a partial dump warns of a decision whose table it lacks');
is(in_copy('SELECT count(*) + 1 FROM spind_decisions'), sql('SELECT count(*) FROM spind_decisions'), 'and keeps the others');

empty_copy();
sql('ALTER SCHEMA public RENAME TO "Far Away"; DROP OWNED BY clerk; DROP ROLE clerk');
take_dump('--format=custom');
restore();
is(in_copy('SET search_path = "Far Away"; TABLE spind_decisions'), sql('SET search_path = "Far Away"; TABLE spind_decisions'),
    'a renamed schema and a dropped role');

# A dropped table takes nothing from those who could read it.
sql(q{
    DROP SCHEMA app, "Far Away" CASCADE;
    CREATE SCHEMA public;
    GRANT USAGE ON SCHEMA public TO PUBLIC;
    CREATE EXTENSION spind;
    CREATE ROLE clerk;
    CREATE ROLE backup LOGIN IN ROLE pg_read_all_data;
    CREATE SCHEMA late AUTHORIZATION keeper;
    SET ROLE keeper;
    CREATE TABLE late.customers AS SELECT generate_series(1001, 1100) AS id;
    CREATE TABLE late.orders AS SELECT id AS customer_id FROM late.customers, generate_series(1, 2);
    CREATE TABLE late.scratch AS SELECT 'x' AS note;
    GRANT USAGE ON SCHEMA late TO clerk;
    GRANT SELECT ON ALL TABLES IN SCHEMA late TO clerk;
    SELECT count(*) FROM spind_discover('late');
    DROP TABLE late.scratch});
my $late = 'SELECT id, confidence, (SELECT count(*) FROM spind_history) FROM spind_fk_suggestions';
is(sql("SET ROLE clerk; $late"), '1|high|1', 'a reader keeps the scores');
take_dump('--format=custom', '--username=backup');
empty_copy('CREATE EXTENSION spind');
succeeds('pg_restore', '--dbname=copy', $file);
is(in_copy($late), '1|high|1', 'and a backup the run');
in_copy('DROP SCHEMA late CASCADE');
$node->run_log([ 'pg_restore', '--dbname=copy', $file ]);
is(in_copy($late), '1|high|1', 'tables that are restored over their old selves keep their ids and history');

sql(q{
    DELETE FROM spind_runs;
    CREATE VIEW late.mine AS SELECT 'x' AS note;
    SELECT count(*) FROM spind_discover(tables => '{late.mine, late.orders, late.customers}')});
take_dump('--format=custom', '--username=backup');
empty_copy();
restore();
is(in_copy('SELECT rows_read, (SELECT count(*) FROM spind_history WHERE is_latest) FROM spind_runs'),
    '0|1', 'of a run whose scores are hidden, a dump keeps the history and no figure');

done_testing();
