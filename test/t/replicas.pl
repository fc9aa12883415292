# spind works on a hot standby, and beside logical replication.
use strict;
use warnings;
use PostgreSQL::Test::Cluster;
use Spind;
use Test::More;

my $primary = new_server('', allows_streaming => 'logical');
my $stored = load_shop();

sql('CREATE PUBLICATION everything FOR ALL TABLES');
is(sql(q{SELECT count(*) > 0 FROM spind_discover('shop', exclude => '{lines}');}
       . digest_of(q{spind_discover('shop')})),
    "t\n$stored", 'results are replaced under a publication for all tables');

sql('CREATE UNLOGGED TABLE shop.carts AS SELECT id FROM shop.customers');
sql(q{SELECT spind_declare('shop.orders', '{customer_id}', 'shop.customers');
      SET spind.history_runs = 1; SELECT count(*) FROM spind_check(); SELECT count(*) FROM spind_check()});
$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;

for my $workers ('SET spind.max_workers = 0;', $WORKERS)
{
    my (undef, $found, $notices) = $standby->psql('postgres', $workers . digest_of(q{spind_discover('shop')}));
    is($found, $stored, "the standby finds the same after $workers");
    like($notices, qr/results are not stored, because the server is a standby/, 'says that it stores nothing');
    like($notices, qr/shop.carts: unlogged table cannot be read on a standby/, 'and skips unlogged tables');
}
is($standby->safe_psql('postgres', digest_of('spind_inds')), $stored, "it shows the primary's results");
my (undef, $counts, $notice) = $standby->psql('postgres', 'SELECT orphans_before, orphan_rows FROM spind_check()');
is($counts, '200|200', 'it checks against them');
like($notice, qr/counts are not stored, because the server is a standby/, 'and stores no counts');

my $migration = hold('LOCK shop.orders; SELECT pg_switch_wal()');
$primary->wait_for_catchup($standby);
like(($standby->psql('postgres', "SET spind.lock_wait = 10; $SHOP_RUN"))[2],
    qr/shop.orders: locked by another session/, 'a table that the primary has locked is skipped');
$migration->quit;

done_testing();
