# Databases that are not in UTF8, and types and collations that a server may lack.
use strict;
use warnings;
use Spind;
use Test::More;

my $node = new_server();
my $list = q{SELECT dep_table, dep_columns, ref_table, ref_columns, total, violations};

# The names and values hold bytes that are not valid UTF8.
for my $encoding ('LATIN1', 'SQL_ASCII')
{
    sql("CREATE DATABASE \"$encoding\" ENCODING '$encoding' TEMPLATE template0");
    local $ENV{PGCLIENTENCODING} = $encoding;
    my $found = $node->safe_psql($encoding, qq{
        CREATE EXTENSION spind;
        CREATE SCHEMA "s\xfcd";
        CREATE TABLE "s\xfcd"."st\xe4dte" ("n\xe4me" text PRIMARY KEY);
        CREATE TABLE "s\xfcd".homes (city varchar(9), "\xff" int);
        INSERT INTO "s\xfcd"."st\xe4dte" VALUES ('K\xf6ln'), ('Z\xfcrich'), ('Bern'), ('Ulm'), ('Wien');
        INSERT INTO "s\xfcd".homes VALUES ('K\xf6ln'), ('K\xf6ln'), ('Z\xfcrich'), ('K\xd6ln');
        $WORKERS
        $list FROM spind_discover('s\xfcd', 0.7, exclude => '{%.\xff}');
        SELECT label, options->'schemas'->>0, column_name FROM spind_runs JOIN spind_skipped USING (label)});
    is($found, "homes|{city}|st\xe4dte|{n\xe4me}|4|1\ns\xfcd|s\xfcd|\xff", $encoding);
}

sub equal_under
{
    my ($type, $parents, $children) = @_;
    return sql(qq{
        SET client_encoding = UTF8;
        DROP TABLE IF EXISTS parents, children;
        CREATE TABLE parents (name $type);
        CREATE TABLE children (name $type);
        INSERT INTO parents SELECT unnest('{$parents}'::text[]);
        INSERT INTO children SELECT unnest('{$children}'::text[]);
        $WORKERS
        SELECT violations, (SELECT count(*) FROM children WHERE name NOT IN (TABLE parents))
        FROM spind_discover('public', 0.1) WHERE dep_table = 'children'});
}

SKIP:
{
    skip 'needs citext', 1 unless sql(q{SELECT 1 FROM pg_available_extensions WHERE name = 'citext'});
    sql('CREATE SCHEMA elsewhere; CREATE EXTENSION citext SCHEMA elsewhere;
         ALTER DATABASE postgres SET search_path = public, elsewhere');
    is(equal_under('citext', 'Ann,Bob', 'ann,BOB,Bob,Cy'), '1|1', 'citext ignores case');
}
SKIP:
{
    skip 'needs ICU', 2 unless sql(q{SELECT count(*) FROM pg_collation WHERE collprovider = 'i'});
    sql(q{CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)});
    my @names = ("Zo\xc3\xab,Bob", "zoe,Zo\xc3\xab,BOB,Cy");
    is(equal_under('text COLLATE loose', @names), '1|1', 'a nondeterministic collation decides equality');
    is(equal_under('text COLLATE "de-x-icu"', @names), '3|3', 'a deterministic one does not');
}

done_testing();
