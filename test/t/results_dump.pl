# Stored results neither break a dump nor come back attached to other tables.
use strict;
use warnings;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $node = new_server();
my $stored = load_shop();
sql(q{
    SELECT spind_index('shop');
    CREATE ROLE reader LOGIN;
    CREATE ROLE leaver;
    GRANT USAGE ON SCHEMA shop TO reader, leaver;
    GRANT SELECT ON ALL TABLES IN SCHEMA shop TO reader;
    SET ROLE leaver;
    SELECT count(*) FROM spind_discover('shop');
    RESET ROLE;
    DROP OWNED BY leaver;
    DROP ROLE leaver;
});

for my $role ($node->safe_psql('postgres', 'SELECT current_user'), 'reader')
{
    my $file = $node->basedir . "/$role.dump";
    $node->command_ok([ 'pg_dump', '--format=custom', '--username', $role, '--file', $file, 'postgres' ],
        "$role takes a dump");
    sql('DROP DATABASE IF EXISTS restored; CREATE DATABASE restored');
    $node->command_ok([ 'pg_restore', '--exit-on-error', '--dbname=restored', $file ], 'which restores');
    is($node->safe_psql('restored', q{SELECT (SELECT count(*) FROM spind_runs) + (SELECT count(*) FROM spind_inds)
                                           + (SELECT count(*) FROM spind_evidence)
                                           + (SELECT count(*) FROM spind_sketch)}),
        0, 'with no results, whose OIDs would be wrong');
    is($node->safe_psql('restored', digest_of(q{spind_discover('shop')})), $stored, 'until the next run');
}
sql('DROP DATABASE restored; REVOKE SELECT ON shop.lines FROM reader');
my $visible = sql('SET ROLE reader;' . digest_of('spind_inds'));
isnt($visible, $stored, 'the reader sees a part of the results');

$node->stop;
my $upgraded = PostgreSQL::Test::Cluster->new('upgraded');
$upgraded->init(extra => [ '--no-locale', '--encoding=UTF8' ]);
my ($bindir) = grep { -x "$_/pg_upgrade" } split /:/, $ENV{PATH};
chdir $upgraded->basedir;
command_ok(
    [   'pg_upgrade', '--no-sync', '--old-bindir', $bindir, '--new-bindir', $bindir,
        '--old-datadir', $node->data_dir, '--new-datadir', $upgraded->data_dir,
        '--old-port', $node->port, '--new-port', $upgraded->port, '--socketdir', $upgraded->host
    ],
    'pg_upgrade, with a run of a dropped role');
chdir ${PostgreSQL::Test::Utils::tmp_check};
$upgraded->start;
my $attached = digest_of(q{spind_inds WHERE dep_relid = to_regclass('shop.' || dep_table)
                                        AND ref_relid = to_regclass('shop.' || ref_table)});
is($upgraded->safe_psql('postgres', $attached), $stored, 'keeps each result with its tables');
is($upgraded->safe_psql('postgres', 'SET ROLE reader;' . digest_of('spind_inds')), $visible, 'and its readers');
is($upgraded->safe_psql('postgres', q{SELECT tables_read > 0, tables_unchanged FROM spind_index('shop')}),
    't|0', 'the search index reads all tables again');
$upgraded->safe_psql('postgres', $SHOP_RUN);
is($upgraded->safe_psql('postgres', digest_of('spind_inds')), $stored, 'the next run replaces them');

done_testing();
