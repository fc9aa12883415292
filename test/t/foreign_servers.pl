# Tables on servers that have no spind are read through postgres_fdw, as the manual describes.
use strict;
use warnings;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $far = PostgreSQL::Test::Cluster->new('far');
$far->init(extra => [ '--no-locale', '--encoding=UTF8' ]);
$far->append_conf('postgresql.conf', "DateStyle = 'German'\nextra_float_digits = -3\n");
$far->start;
$far->safe_psql('postgres', "CREATE DATABASE $_") for 'shop', 'billing';
my $shop = q{
    CREATE TABLE customers AS SELECT i * 7 + 1000 AS id, i / 7.0::float8 AS credit,
                                     date '2024-01-01' + i AS joined FROM generate_series(1, 3000) i;
    CREATE TABLE orders AS SELECT id * 3 + n + 50000 AS id, id AS customer_id, credit, joined
                           FROM customers, generate_series(1, 2) n;};
my $billing = q{
    CREATE TABLE invoices AS SELECT i AS number, i * 7 + 1000 AS customer_id FROM generate_series(51, 3050) i;};
$far->safe_psql('shop', $shop);
$far->safe_psql('billing', $billing);

new_server();
sql("CREATE SCHEMA near; SET search_path = near; $shop $billing");
my $near = sql(digest_of(q{spind_discover('near', store => false)}));

my ($host, $port) = ($far->host, $far->port);
sql('CREATE EXTENSION postgres_fdw');
sql(qq{CREATE SERVER $_ FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '$host', port '$port', dbname '$_');
       CREATE USER MAPPING FOR CURRENT_USER SERVER $_;
       CREATE SCHEMA $_;
       IMPORT FOREIGN SCHEMA public FROM SERVER $_ INTO $_}) for 'shop', 'billing';
my ($recipe) = slurp_file('docs/distributed.md') =~ /^```sql\n(.*?)^```/ms;
my $log_size = -s $far->logfile;
sql($recipe);
my $log = slurp_file($far->logfile, $log_size);

is(sql(digest_of('spind_inds')), $near, 'the recipe finds what a run on local copies does');
is_deeply([ sort $log =~ /DECLARE \w+ CURSOR FOR\s+SELECT .* FROM public\.(\w+)/g ],
    [qw(customers invoices orders)], 'each table is read once');
is( sql(q{SELECT dep_schema, dep_table, ref_schema, ref_table, orphan_rows, status
          FROM spind_fk_suggestions WHERE dep_columns = '{customer_id}' ORDER BY 1}),
    "billing|invoices|shop|customers|50|monitor_only\nshop|orders|shop|customers|0|monitor_only",
    'references within and between the databases are suggested, to be monitored');
my $id = sql(q{SELECT id FROM spind_fk_suggestions WHERE dep_table = 'invoices' AND ref_table = 'customers'});
is(sql("SELECT count(*) FROM spind_orphans($id);" . sql("SELECT sql FROM spind_ddl($id)")), "50\n50",
    'their orphans can be listed and checked');

sql(q{CREATE TABLE shop.bills (number int, customer_id int) PARTITION BY RANGE (number);
      CREATE TABLE shop.new_bills PARTITION OF shop.bills FOR VALUES FROM (4000) TO (5000);
      CREATE FOREIGN TABLE shop.old_bills PARTITION OF shop.bills FOR VALUES FROM (0) TO (4000)
          SERVER billing OPTIONS (schema_name 'public', table_name 'invoices');
      INSERT INTO shop.bills SELECT 4000 + i, i * 7 + 1000 FROM generate_series(0, 99) i;
      ALTER TABLE near.customers ADD PRIMARY KEY (id);});
$log_size = -s $far->logfile;
is( sql(q{SELECT total, violations FROM spind_discover(tables => '{shop.bills, near.customers}')
          WHERE dep_columns = '{customer_id}';
          SELECT status FROM spind_fk_suggestions WHERE dep_table = 'bills'}),
    "3100|51\nmonitor_only", 'a table with foreign partitions counts as one');
is(scalar(() = slurp_file($far->logfile, $log_size) =~ /DECLARE \w+ CURSOR/g), 1, 'and is read once');

$far->stop;
like(error_of(q{SELECT FROM spind_discover(tables => '{shop.bills, near.customers}')}),
    qr/could not connect to server "billing"/, 'a server that is down gives an error');

done_testing();
