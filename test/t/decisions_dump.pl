# Decisions come through pg_dump and pg_upgrade attached to the same tables and columns.
use strict;
use warnings;
use File::Spec;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = PostgreSQL::Test::Cluster->new('old');
$node->init;
$node->start;

# The dropped columns shift the numbers at a restore, and the swapped names mislead anything that
# remembers the names that the columns had when the decision was made.
$node->safe_psql('postgres', q{
    CREATE ROLE keeper LOGIN;
    CREATE SCHEMA tools;
    CREATE EXTENSION spind SCHEMA tools;
    GRANT USAGE ON SCHEMA tools TO PUBLIC;
    CREATE SCHEMA app AUTHORIZATION keeper;
    SET ROLE keeper;
    SET search_path = app, tools;
    CREATE TABLE "a ""parent""" (gone int, tenant int, id int, PRIMARY KEY (tenant, id));
    CREATE TABLE child (gone int, first int, second int, tenant int);
    CREATE TABLE extra (id int PRIMARY KEY);
    CREATE TABLE doomed (id int);
    INSERT INTO child VALUES (NULL, 11, 22, 1);
    SELECT spind_declare('child', '{tenant,first}', '"a ""parent"""', note => 'whole key');
    SELECT spind_reject(spind_declare('child', '{second}', 'extra'), 'chance');
    SELECT spind_declare('doomed', '{id}', 'extra');
    DROP TABLE doomed;
    ALTER TABLE "a ""parent""" DROP gone;
    ALTER TABLE child DROP gone;
    ALTER TABLE child RENAME first TO swap;
    ALTER TABLE child RENAME second TO first;
    ALTER TABLE child RENAME swap TO second;
    ALTER TABLE child RENAME TO renamed;
    CREATE TABLE child (first int, second int, tenant int);
});

my $list = 'SELECT * FROM tools.spind_decisions';
my $decisions = $node->safe_psql('postgres', $list);
like($decisions, qr/^1\|declared\|app\|renamed\|\{second,tenant\}\|app\|a "parent"\|\{id,tenant\}\|f\|keeper\|/,
    'the decision has followed the renames');

my $restores = 0;
sub restore { return restore_from('postgres', @_); }

sub restore_from
{
    my $source = shift;
    my $database = 'restored_' . ++$restores;
    my $file = $node->basedir . "/$database.sql";
    $node->command_ok([ 'pg_dump', '--file', $file, @_, $source ], "pg_dump @_");
    $node->safe_psql('postgres', "CREATE DATABASE $database");
    $node->safe_psql($database, slurp_file($file));
    return $database;
}

for my $options ([], ['--inserts'], [ '--username', 'keeper' ])
{
    my $database = restore(@$options);
    is($node->safe_psql($database, $list), $decisions, 'the decisions are the same');
    is($node->safe_psql($database, 'SELECT value FROM tools.spind_orphans(1)'),
        '(11,1)', 'the id means the same columns');
}
is($node->safe_psql('restored_1', q{SELECT tools.spind_declare('app.child', '{first}', 'app.extra')}),
    4, 'no id is given out twice');
is($node->safe_psql('restored_1', q{SET ROLE keeper; SELECT tools.spind_retract(2);
                                    SELECT count(*) FROM tools.spind_decisions WHERE id = 2}),
    "\n0", 'a decision still belongs to its role');

is($node->safe_psql(restore('--exclude-table', 'app.extra'), 'SELECT id FROM tools.spind_decisions'),
    1, 'a partial dump restores the decisions whose tables it holds');

$node->safe_psql('restored_2', 'ALTER SCHEMA tools RENAME TO moved');
$node->command_ok([ 'pg_dump', '--file', $node->basedir . '/moved.sql', 'restored_2' ],
    'renaming the schema of the extension does not break backups');

# A restore also renumbers the column of a condition.
$node->safe_psql('restored_3', q{
    CREATE TABLE posts AS SELECT generate_series(1, 40) AS id;
    CREATE TABLE photos AS SELECT generate_series(1, 20) AS id;
    CREATE TABLE likes (gone int, owner_id int, owner_type text);
    INSERT INTO likes SELECT NULL::int, id, 'post' FROM posts UNION ALL SELECT NULL, id, 'photo' FROM photos;
    ALTER TABLE likes DROP gone;
    SELECT count(*) FROM tools.spind_discover('public');
    SELECT tools.spind_accept(id) FROM tools.spind_fk_suggestions WHERE ref_table = 'photos';
});
my $accepted = q{SELECT id, condition FROM tools.spind_fk_suggestions WHERE decision = 'accepted'};
my $copy = restore_from('restored_3');
my (undef, $dormant, $warning) =
  $node->psql($copy, q{SELECT change, note FROM tools.spind_check() WHERE dep_table = 'likes'});
is($dormant, 'not_checked|no run has found it since the restore', 'a check lists what it cannot count yet');
like($warning, qr/WARNING:  could not check 1 of/, 'and warns');
is( $node->safe_psql($copy, q{
        BEGIN; SELECT tools.spind_retract(id) FROM tools.spind_decisions WHERE has_condition;
        SELECT count(*) FROM tools.spind_decisions WHERE has_condition; ROLLBACK}),
    "\n0", 'such a decision can be retracted');
$node->safe_psql($copy, q{SELECT count(*) FROM tools.spind_discover('public')});
like($node->safe_psql($copy, $accepted), qr/^\d+\|owner_type = 'photo'$/, 'a decision keeps its condition');
is($node->safe_psql($copy, $accepted), $node->safe_psql('restored_3', $accepted), 'and its id');

$node->safe_psql('postgres', "DROP DATABASE restored_$_") for 1 .. $restores;
$node->stop;
my $upgraded = PostgreSQL::Test::Cluster->new('new');
$upgraded->init;

# pg_config may name the system's directory, which lacks the library under test.
my ($bindir) = grep { -x "$_/pg_upgrade" } File::Spec->path;
chdir ${PostgreSQL::Test::Utils::tmp_check};
command_ok(
    [   'pg_upgrade', '--no-sync', '--old-bindir', $bindir, '--new-bindir', $bindir,
        '--old-datadir', $node->data_dir, '--new-datadir', $upgraded->data_dir,
        '--old-port', $node->port, '--new-port', $upgraded->port, '--socketdir', $upgraded->host
    ],
    'pg_upgrade');
$upgraded->start;
is($upgraded->safe_psql('postgres', $list), $decisions, 'the upgrade keeps the decisions');
is($upgraded->safe_psql('postgres', 'SELECT value FROM tools.spind_orphans(1)'),
    '(11,1)', 'and what the ids mean');

done_testing();
