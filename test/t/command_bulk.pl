# Many suggestions at once: entries, filters and patterns, with the extension and without.
use strict;
use warnings;
use Command;
use JSON::PP;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $node = new_server();
@ENV{qw(PGHOST PGPORT PGDATABASE)} = ($node->host, $node->port, 'postgres');

sub add_tenant
{
    return qq{
        CREATE SCHEMA $_[0]; SET search_path = $_[0];
        CREATE TABLE customers (id int PRIMARY KEY); INSERT INTO customers SELECT generate_series(1001, 1100);
        CREATE TABLE products (id int PRIMARY KEY); INSERT INTO products SELECT generate_series(5001, 5050);
        CREATE TABLE "Orders" AS SELECT 1001 + i % 100 AS customer_id, 5001 + i % 50 AS product_id FROM generate_series(1, 300) i;};
}
sql(join('', map { add_tenant("tenant_$_") } 1 .. 6) . q{
    DELETE FROM tenant_2.customers WHERE id = 1001;
    ALTER TABLE tenant_3."Orders" ADD FOREIGN KEY (customer_id) REFERENCES tenant_3.customers;
    CREATE SCHEMA tenantry;
    CREATE TABLE tenantry.unread (id int);
    CREATE SCHEMA blog; SET search_path = blog;
    CREATE TABLE posts (id int PRIMARY KEY); INSERT INTO posts SELECT generate_series(1, 80);
    CREATE TABLE photos (id int PRIMARY KEY); INSERT INTO photos SELECT generate_series(201, 260);
    CREATE TABLE videos (id int PRIMARY KEY); INSERT INTO videos SELECT generate_series(401, 440);
    CREATE TABLE likes AS SELECT id AS post_id FROM posts;
    CREATE TABLE comments AS SELECT 'Post' AS commentable_type, id AS commentable_id FROM posts
        UNION ALL SELECT 'Photo', id FROM photos UNION ALL SELECT 'Video', id FROM videos});

for my $way ([], [ '--state', PostgreSQL::Test::Utils::tempdir() . '/state' ])
{
    my $how = @$way ? 'alone' : 'extension';
    my $chosen = sub { join ' ', sort map { "$_->{dep_schema}.$_->{ref_table}" }
                       @{ decode_json(spind(qw(suggest --format=json), @$way, @_)->{out}) } };

    my $list = spind('discover', 'tenant_*', @$way)->{out};
    my ($whole, $odd) = $list =~ /^ *(\d+\+) .*customers.*\n *(\d+) /m;
    is(join('', (split /^/, $list)[ 2 .. 5 ]) =~ s/^ *\d+(\+?)/N$1/mgr =~ s/ +/ /gr, <<'END', "$how: each key once");
N+ high ready 0 *."Orders" (customer_id) -> customers (id), in 5 schemas
N high needs_cleanup 3 differs in tenant_2
 enforced, settled or not found in tenant_3
N+ high ready 0 *."Orders" (product_id) -> products (id), in 6 schemas
END
    is($chosen->($whole), join(' ', map { "tenant_$_.customers" } 1, 2, 4, 5, 6), "$how: a plus takes the entry");
    is($chosen->("$odd,"), 'tenant_2.customers', "$how: a plain id only itself");
    is($chosen->($whole, '--status=Needs-Cleanup, blocked'), 'tenant_2.customers', "$how: filters narrow it");
    is($chosen->('--table=TENANT_3."Orders"'), 'tenant_3.products', "$how: one table");
    is($chosen->('-t', '"Orders"', '--confidence=high'), $chosen->(), "$how: that table of every schema");
    fails_with([ qw(suggest -t orders), @$way ], qr/relation "orders" does not exist\n.*"Orders".*/, "$how: no such table");
    fails_with([ qw(accept --status=done), @$way ], qr/--status needs one or more of ready, .*"done"\n.*/, "$how: no such status");
    fails_with([ qw(accept --confidence=low), @$way ], qr/no suggestion passes the filters\n.*/, "$how: none chosen");
    fails_with([ 'accept', @$way ], qr/"accept" needs ids, or a filter.*\n.*/, "$how: nothing is accepted by default");
    fails_with([ 'discover', 'Tenant_%', '-q', @$way ], qr/no schema matches "Tenant_%"\n.*/, "$how: no such schema");
    fails_with([ 'discover', 'tenant_*', '--exclude=%', '-q', @$way ], qr/no table could be read, so the last results stay\n.*/,
        "$how: a run that reads nothing");

    prints([ qw(accept --confidence=high --status=ready), @$way ], qr/\A(Suggestion \d+ is accepted.\n){10}\z/, "$how: accept");
    is($chosen->('--decision=none'), 'tenant_2.customers', "$how: all but one are accepted");
    my @first = ('--decision=accepted', '-t', 'tenant_1."Orders"', @$way);
    for my $command (['ddl'], [qw(export sql)], [qw(export sql_transaction)])
    {
        is_deeply([ sort(spind(@$command, @first)->{out} =~ /REFERENCES "?(\w+)"?\."?(\w+)/g) ],
            [qw(customers products tenant_1 tenant_1)], "$how: @$command takes the same filters");
    }
    spind(qw(accept --decision=accepted --note=seen), @first);
    sql('DELETE FROM tenant_1.products WHERE id = 5001');
    my $builds = sub { spind(qw(check --max-growth=0), @$way)->{status} };
    prints([ qw(accept --confidence=high --status=ready), @$way ], qr/\A\z/, "$how: a filter accepts nothing twice");
    is($builds->(), 1, "$how: so growth still fails a build");
    my $file = PostgreSQL::Test::Utils::tempdir() . '/decisions';
    append_to_file($file, spind(qw(export decisions), @$way)->{out} =~ s/seen/read/gr);
    spind('import', $file, @$way);
    is($builds->(), 1, "$how: as it does after a note was imported");
    spind('accept', @first);
    is($builds->(), 0, "$how: until it is accepted anew");
    is(scalar(() = spind(qw(export decisions), @$way)->{out} =~ /"read"/g), 2, "$how: which keeps the notes");
    sql('INSERT INTO tenant_1.products VALUES (5001)');
    append_to_file($file, "# caf\xE9\n");
    fails_with([ 'import', $file, @$way ], qr/line 12 of the decisions is not in UTF-8\n.*/, "$how: Windows-1252");

    my @second = ('-t', 'tenant_2."Orders"', @$way);
    spind(qw(reject --status=needs_cleanup), @second);
    is(join(' ', sort(spind(qw(export decisions), @second)->{out} =~ /"(accepted|rejected)"/g)), 'accepted rejected',
        "$how: a table's decisions include its rejections");
    prints([ qw(retract --decision=rejected), @second ], qr/\AThe decision on $odd is retracted.\n\z/,
        "$how: which a filter can retract");
    prints([ 'retract', $whole, @$way ], qr/\A(The decision on \d+ is retracted.\n){4}\z/, "$how: retract");

    sql(add_tenant('tenant_7'));
    spind('discover', 'tenant_*', @$way);
    prints([ 'changes', @$way ], qr/\A.*\n.*\n(tenant_\* +\d+ +new .*tenant_7.*\n){2}\z/, "$how: a pattern takes in a new tenant");
    sql('DROP SCHEMA tenant_7 CASCADE');

    prints([ qw(discover blog), @$way ],
        qr/ready .*blog.likes.*\n *\d+\+ .*monitor_only +0 +blog.comments \(commentable_id\) by commentable_type -> \w+, \w+, \w+\n\n/,
        "$how: a polymorphic column is one entry, after what can be enforced");

    my ($wrong) = spind(qw(declare blog.likes post_id blog.videos), @$way)->{out} =~ /(\d+)/;
    spind(qw(discover blog), @$way);
    my ($right) = spind(qw(declare blog.likes post_id blog.posts), @$way)->{out} =~ /(\d+)/;
    is(join(' ', sort(spind(qw(ddl -t blog.likes), @$way)->{out} =~ /ADD CONSTRAINT (\w+)/g)),
        'likes_post_id_posts_id_fkey likes_post_id_videos_id_fkey', "$how: two parents of one column get two keys");
    spind('retract', $right, $wrong, @$way);
    unlike($chosen->(qw(-t blog.likes)), qr/videos/, "$how: a mistaken declaration goes with its retraction");
    spind(qw(discover blog), @$way);
    is($chosen->(qw(-t blog.likes)), 'blog.posts', "$how: and no later run remembers it");
}

done_testing();
