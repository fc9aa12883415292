# Joins in pg_stat_statements as evidence, and who may learn of them.
use strict;
use warnings;
use Command;
use Spind;
use Test::More;

my $node = new_server();
my @columns = qw(django rails hibernate cursor prepared typed stray seldom elsewhere);
sql(qq{
    CREATE ROLE app LOGIN; CREATE ROLE analyst LOGIN; CREATE ROLE monitor LOGIN IN ROLE pg_read_all_stats;
    CREATE TABLE red AS SELECT generate_series(1, 30) AS id;
    CREATE TABLE blue AS TABLE red;
    ALTER TABLE red ADD PRIMARY KEY (id);
    ALTER TABLE blue ADD PRIMARY KEY (id);
    CREATE TABLE t AS SELECT @{[ join ', ', map { "1 + i * 7 % 30 AS $_" } @columns ]} FROM generate_series(1, 200) i;
    GRANT SELECT ON red, blue, t TO PUBLIC;
});

my $RUN = q{DO $$ BEGIN PERFORM count(*) FROM spind_discover('public'); END $$;};
my $JOINED = q{
    SELECT dep_columns[1], ref_table, confidence = 'high', reason FROM spind_fk_suggestions, unnest(reasons) reason
    WHERE reason ~ 'join' ORDER BY 1;};
my $ALL = 'SELECT dep_columns, ref_table, score, reasons FROM spind_fk_suggestions ORDER BY 1, 2;';

sub run_as { return sql("SET ROLE $_[0]; $_[1]") }

my $before = sql($RUN . $ALL);

sub is_as_before
{
    my ($role, $name) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my (undef, $out, $error) = $node->psql('postgres',
        "SET client_min_messages = warning; BEGIN; DELETE FROM spind_runs; SET ROLE $role; $RUN $ALL ROLLBACK;");
    return is($out . $error, $before, $name);
}

sql(q{CREATE SCHEMA "Odd 'one"; GRANT USAGE ON SCHEMA "Odd 'one" TO PUBLIC;
      CREATE EXTENSION pg_stat_statements SCHEMA "Odd 'one";});
is_as_before('NONE', 'a library that is not preloaded changes nothing');

$node->append_conf('postgresql.conf',
    "shared_preload_libraries = pg_stat_statements\npg_stat_statements.track = all");
$node->restart;

sql('CREATE DATABASE other');
$node->safe_psql('other',
    'CREATE TABLE red (id int); CREATE TABLE t (elsewhere int);' . 'SELECT FROM t JOIN red ON id = elsewhere;' x 60);
sql(    "BEGIN; SELECT spind_declare('t', '{elsewhere}', 'blue', '{id}') AS id \\gset\n"
      . 'SELECT count(*) FROM spind_orphans(:id);' x 60
      . 'ROLLBACK');
is_as_before('NONE', q{other databases' statements and spind's own do not count});

run_as('app', q{PREPARE p (int) AS SELECT FROM t, red WHERE id = prepared AND id > $1;} . q{
    SELECT "t"."django" FROM "t" WHERE "t"."django" IN (SELECT U0."id" FROM "red" U0 WHERE U0."id" > 3) LIMIT 21;
    SELECT "t".* FROM "t" INNER JOIN "red" ON "red"."id" = "t"."rails" WHERE "red"."id" IN (1, 2) /* secret */;
    select t1_0.hibernate from public.t t1_0 where exists(select 1 from red r1_0 where r1_0.id=t1_0.hibernate)
        fetch first 5 rows only;
    DECLARE c CURSOR WITH HOLD FOR SELECT FROM t JOIN red ON id = cursor; CLOSE c;
    EXECUTE p (1);
    SELECT extract(year FROM date '2020-01-01' + interval '1' day) AS secret FROM t JOIN red ON id = typed;
} x 60 . 'SELECT FROM t JOIN red ON id = seldom;' x 8 . 'SELECT FROM t JOIN red ON id = stray;');

my $expected = join "\n", sort 'seldom|red|f|queries now and then join these columns',
  map { "$_|red|t|queries often join these columns" } qw(django rails hibernate cursor prepared typed);
is(sql($RUN . $JOINED), $expected, 'joins count by their calls, and a stray one not at all');
unlike($node->safe_psql('postgres', $ALL), qr/secret/, 'no text is shown');

my @suggest = (qw(discover public -q --format=json), $node->connstr('postgres'));
my ($inside, $outside) = map { spind(@suggest, @$_)->{out} =~ s/"(run_)?id":\d+//gr } [],
  [ '--state', PostgreSQL::Test::Utils::tempdir() . '/state' ];
ok($outside eq $inside && $outside =~ /often join/, q{the command's own parser finds the same}) or diag($inside, $outside);

# The superuser's run is stored now.
my $SCORED = 'SELECT count(score), (SELECT count(*) FROM spind_inds) FROM spind_fk_suggestions;';
is(run_as($_, $JOINED), $expected, "$_, who may see the statements, sees the reasons") for qw(app monitor);
is(run_as('analyst', $JOINED . $SCORED), '0|0', 'another reader of all the tables sees no reason or score');
is_as_before('analyst', q{nor does that role's own run use them});

sql('CREATE DATABASE restored');
$node->command_ok([ 'sh', '-c', 'pg_dump postgres | psql -Xq -v ON_ERROR_STOP=1 restored' ], 'a dump restores');
is($node->safe_psql('restored', "SET ROLE analyst; $JOINED SET ROLE app; $JOINED"),
    $expected, 'and keeps who may see the reasons');

sql('DELETE FROM spind_runs');
is(run_as('app', $RUN . $JOINED), $expected, q{a plain role's run uses its own statements});

for my $object ('pg_stat_statements', 'FUNCTION pg_stat_statements', qq{SCHEMA "Odd 'one"})
{
    my $path = q{SET search_path = "Odd 'one";};
    sql("$path REVOKE ALL ON $object FROM PUBLIC");
    is_as_before('app', "without the right to $object, a run works as before");
    sql("$path GRANT ALL ON $object TO PUBLIC");
}

sql(q{
    DROP EXTENSION pg_stat_statements;
    CREATE FUNCTION pg_stat_statements(boolean, OUT userid oid, OUT dbid oid, OUT queryid bigint, OUT calls bigint,
                                       OUT query text)
        LANGUAGE plpgsql AS $$ BEGIN RAISE WARNING 'called'; END $$;
    CREATE VIEW pg_stat_statements AS SELECT * FROM pg_stat_statements(true);
});
is_as_before('NONE', 'a function that only has the name is not called');

# Reading code must not wait for what it names.
sql(q{
    CREATE SCHEMA apart;
    CREATE TABLE apart.busy (n int);
    CREATE VIEW apart.v AS SELECT FROM t JOIN red ON id = django, apart.busy;
    CREATE FUNCTION f() RETURNS void LANGUAGE sql AS 'SELECT FROM t JOIN red ON id = rails, apart.busy';
});
my $holder = hold('LOCK apart.busy; ALTER VIEW apart.v RENAME TO w');
is( sql("SET lock_timeout = '10s'; DELETE FROM spind_runs; $RUN $JOINED"),
    "django|red|t|a view joins these columns\nrails|red|t|a function joins these columns",
    'locked views and tables are not waited for');
$holder->quit;

done_testing();
