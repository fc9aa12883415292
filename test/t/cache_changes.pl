# Whatever happens to the tables between two runs, one with a cache finds what one without does.
# CACHE_SEED and CACHE_STEPS search further.
use strict;
use warnings;
use Spind;
use Test::More;

my $node = new_server("full_page_writes = off\n");
my ($seed, $steps) = ($ENV{CACHE_SEED} // 1, $ENV{CACHE_STEPS} // 66);

# Few rows fill a page, so that small tables have several ranges.
sql(q{
    CREATE ROLE clerk;
    CREATE SCHEMA shop;
    GRANT USAGE ON SCHEMA shop TO clerk;
    ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO clerk;
    CREATE TYPE shop.mood AS ENUM ('a0', 'downhearted', 'c');
    CREATE TABLE shop.moods AS SELECT unnest('{a0, downhearted, c}'::text[]) AS name;
    CREATE TABLE shop.customers (id int, code text, mood shop.mood) WITH (fillfactor = 10);
    CREATE TABLE shop.orders (id int, customer_id int, customer_code text) WITH (fillfactor = 10);
    CREATE TABLE shop.lines (order_id int, customer_id int) PARTITION BY RANGE (order_id);
    CREATE TABLE shop.lines_0 PARTITION OF shop.lines FOR VALUES FROM (0) TO (9000) WITH (fillfactor = 10);
    CREATE TABLE shop.lines_rest PARTITION OF shop.lines DEFAULT;
    CREATE FUNCTION shop.fill(name text, first int, last int) RETURNS void LANGUAGE sql AS $$
        INSERT INTO shop.customers (id, code, mood) SELECT i, md5(i::text), (enum_range(NULL::shop.mood))[1 + i % 3]
        FROM generate_series(first, last) i WHERE name = 'customers';
        INSERT INTO shop.orders (id, customer_id, customer_code) SELECT i, 1 + i % 12100, md5((1 + i % 12100)::text)
        FROM generate_series(first, last) i WHERE name = 'orders';
        INSERT INTO shop.lines (order_id, customer_id) SELECT i, 1 + i % 12100
        FROM generate_series(first, last) i WHERE name = 'lines' $$;
    SELECT shop.fill('customers', 1, 12000), shop.fill('orders', 1, 24000), shop.fill('lines', 1, 18000);
    SET ROLE clerk;
    SELECT spind_declare('shop.orders', '{customer_id, customer_code}', 'shop.customers', '{id, code}');
    RESET ROLE;
    VACUUM});

srand($seed);
my %key = (customers => 'id', orders => 'id', lines => 'order_id');
my ($writer, $reader, $number);

sub one_of { return $_[ rand @_ ] }

sub row_change
{
    my $table = one_of(sort keys %key);
    my $first = int rand 24000;
    my $some = "$key{$table} BETWEEN $first AND " . ($first + one_of(0, 3, 200));
    return one_of(
        "SELECT shop.fill('$table', $first, $first + " . one_of(0, 500) . ')',
        "DELETE FROM shop.$table WHERE $some",
        "UPDATE shop.$table SET $key{$table} = $key{$table} + " . one_of(0, 1, 50000) . " WHERE $some");
}

sub end_sessions
{
    my ($ending) = @_;
    for my $session (grep { defined } $writer, $reader)
    {
        $session->query_safe($ending);
        $session->quit;
    }
    undef $_ for $writer, $reader;
    return;
}

# What needs a table's exclusive lock first lets the long transactions end.
sub migrate
{
    end_sessions(one_of('COMMIT', 'ROLLBACK'));
    return sql($_[0]);
}

# It reads by the cache first, and then all rows.  Both must agree, and so must a check and a query.
sub both_ways
{
    my $found = q{count(*), md5(string_agg(found::text, ' ' ORDER BY found::text)) FROM spind_discover};
    my $options = one_of('', '', '', q{, compare => 'text'}, q{, threshold => 0.7, nulls => 'constant'});
    my $tuning = one_of('', $WORKERS, 'SET spind.chunk_rows = 3000;');
    my $limit = one_of(('1GB') x 5, '600kB');
    return qq{SET client_min_messages = error; SET spind.cache_limit = '$limit'; $tuning
              SET LOCAL ROLE clerk;
              SELECT $found('shop' $options) AS found;
              SELECT $found('shop', store => false $options) AS found;
              SELECT rows_read, rows_reused, counters->'findings_reused' FROM spind_runs WHERE is_current;
              SELECT coalesce(max(orphan_rows), -1) FROM spind_check();
              RESET ROLE;
              SELECT count(*) FROM shop.orders o
              WHERE NOT EXISTS (SELECT FROM shop.customers WHERE (id, code) = (customer_id, customer_code));};
}

my %events = (
    'change' => sub { sql(row_change()) unless $writer },
    'aborted change' => sub { sql('BEGIN;' . row_change() . '; ROLLBACK') unless $writer },
    'long writer' => sub { $writer //= hold(row_change()) },
    'long reader' => sub { $reader //= hold('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1') },
    'commit' => sub { end_sessions('COMMIT') },
    'rollback' => sub { end_sessions('ROLLBACK') },
    'freeze' => sub { sql('VACUUM (FREEZE, TRUNCATE false) shop.orders, shop.lines') },
    'shrink' => sub { migrate('DELETE FROM shop.orders WHERE ctid > \'(1500,0)\'; VACUUM shop.orders') },
    'rewrite' => sub {
        migrate(one_of('VACUUM FULL shop.orders', 'ALTER TABLE shop.orders ALTER id TYPE ' . one_of('int', 'bigint'),
                'ALTER TABLE shop.customers SET ' . one_of('LOGGED', 'LOGGED', 'UNLOGGED')));
    },
    'truncate' => sub {
        my $table = one_of(sort keys %key);
        migrate("TRUNCATE shop.$table; SELECT shop.fill('$table', $number, 13000)");
    },
    'column' => sub {
        migrate('ALTER TABLE shop.' . one_of(sort keys %key) . ' DROP IF EXISTS extra' .
              one_of('', (", ADD extra int DEFAULT $number") x 2));
    },
    'label' => sub {
        my $label = sql('SELECT enum_first(NULL::shop.mood)');
        sql("ALTER TYPE shop.mood RENAME VALUE '$label' TO '" . ($label eq 'a0' ? "a$number" : 'a0') . "'");
    },
    'partition' => sub {
        my $bounds = 'FOR VALUES FROM (0) TO (9000)';
        my $in = 'DELETE FROM shop.lines_rest WHERE order_id < 9000; ALTER TABLE shop.lines ATTACH PARTITION shop.lines_0';
        migrate('ALTER TABLE shop.lines DETACH PARTITION shop.lines_0;' . one_of(
            "DROP TABLE shop.lines_0; CREATE TABLE shop.lines_0 (LIKE shop.lines); $in $bounds;
             SELECT shop.fill('lines', $number, 8999)",
            "ALTER TABLE shop.lines_0 DROP customer_id, ADD customer_id int DEFAULT $number; $in $bounds"));
    },
    'privilege' => sub {
        sql(one_of('REVOKE SELECT ON shop.lines FROM clerk; GRANT SELECT (order_id) ON shop.lines TO clerk',
                'REVOKE SELECT ON shop.lines FROM clerk', ('GRANT SELECT ON shop.lines TO clerk') x 2));
    },
    'policy' => sub { migrate('ALTER TABLE shop.lines ' . one_of('ENABLE', ('DISABLE') x 2) . ' ROW LEVEL SECURITY') },
    'crash' => sub {
        end_sessions('ROLLBACK');
        sql('SET synchronous_commit = off;' . row_change() . '; VACUUM shop.orders');
        $node->stop('immediate');
        $node->start;
    },);
my @events = (sort(keys %events), ('change') x 6);

my (%runs, @wrong);
my @pending;
for ($number = 1; $number <= $steps; ++$number)
{
    # Each in turn, in a random order.
    @pending = @events unless @pending;
    my $event = splice(@pending, rand @pending, 1);
    $events{$event}->();
    sql('VACUUM (TRUNCATE false) shop.customers, shop.orders, shop.lines, shop.moods') if rand() < 0.7;
    # Now and then the run's own transaction has changed rows.
    my $own = !$writer && rand() < 0.1 ? 'DO $$ BEGIN ' . row_change() =~ s/^SELECT/PERFORM/r . '; END $$;' : '';
    my $ending = one_of(('COMMIT') x 15, 'ROLLBACK');
    my ($cached, $full, $costs, $checked, $orphans) = split /\n/, sql("BEGIN; $own" . both_ways() . $ending);
    push @wrong, "step $number, after $event: $cached for $full" if $cached ne $full;
    push @wrong, "step $number, after $event: $checked orphans for $orphans" if $checked != $orphans;
    my ($read, $reused, $findings) = split /\|/, $costs;
    ++$runs{ !$reused ? 'read all' : $read ? 'read some' : 'read nothing' };
    ++$runs{'reused findings'} if $findings;
}
end_sessions('ROLLBACK');

is_deeply(\@wrong, [], "$steps runs from seed $seed agree with full ones") or diag(join "\n", @wrong);
cmp_ok($runs{$_} // 0, '>', 2, "several runs $_") for 'read all', 'read some', 'read nothing', 'reused findings';

done_testing();
