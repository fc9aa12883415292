# What each command prints, in each format, and its exit status.
use strict;
use warnings;
use Command;
use JSON::PP;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $node = new_server();
@ENV{qw(PGHOST PGPORT PGDATABASE)} = ($node->host, $node->port, 'postgres');
my $folder = PostgreSQL::Test::Utils::tempdir();
sql(q{
    DROP EXTENSION spind;
    CREATE SCHEMA "my tools";
    CREATE EXTENSION spind SCHEMA "my tools";
    CREATE TABLE customers (id integer PRIMARY KEY);
    INSERT INTO customers SELECT generate_series(1, 500);
    CREATE TABLE orders AS SELECT i % 500 + 1 AS customer_id FROM generate_series(1, 2000) i;
    INSERT INTO orders VALUES (9001), (9001), (9002);
    CREATE SCHEMA odd;
    CREATE TABLE odd."=tags" ("tag, ""name""" text PRIMARY KEY);
    INSERT INTO odd."=tags" SELECT md5(i::text) FROM generate_series(1, 500) i;
    CREATE TABLE odd.U&"uses\000ASELECT 1/0; --" AS SELECT t.* FROM odd."=tags" t, generate_series(1, 2);
    INSERT INTO odd.U&"uses\000ASELECT 1/0; --"
    VALUES ('=1+1'), ('+1'), ('-1+1'), ('@a'), (E'\t=1'), (' =1'), ('a;=1'), ('-7'), (''), ('a"b'),
           (E'\x1b[2J'), (U&'\FF1D1'), (U&'\6F22\5B57');
    CREATE FUNCTION "my tools".spind_discover(schema text, threshold text) RETURNS integer RETURN 1 / 0;
    -- A better match for a call in the command's queries than pg_catalog has.
    CREATE FUNCTION array_to_string(text[], text) RETURNS text RETURN 'from the search path';
});
add_overloads();
sub json_of { return decode_json(spind(@_, '--format=json')->{out}) }
my $try_help = qr/\nspind: hint: Try "spind --help".*/;

prints(['--version'], qr/\Aspind \d+\.\d+\.\d+\n\z/, '--version');
my $help = prints(['--help'], qr/^Usage:/m, '--help')->{out};
is(spind('-?')->{out}, $help, '-? is --help');
my @options = slurp_file('src/client/options.cpp') =~ /\{"([a-z-]+)", Takes::/g or die;
my @commands = slurp_file('src/client/main.cpp') =~ /^    \{"([a-z]+)", /mg or die;
for my $page ('src/client/help.txt', 'src/client/spind.1', 'docs/command.md')
{
    my $text = slurp_file($page) =~ s/\\-/-/gr;
    is_deeply([ grep { $text !~ /--$_\b/ } @options ], [], "$page has every option");
    is_deeply([ grep { $text !~ /(?:^  |^\.B\w? "?|`)$_\b/m } @commands ], [], "$page has every command");
}
fails_with([], qr/no command given$try_help/, 'no command');
fails_with(['discovr'], qr/unknown command "discovr"$try_help/, 'an unknown command');
fails_with([ 'suggest', '--colour' ], qr/unknown or ambiguous option --colour$try_help/, 'an unknown option');
fails_with([ 'suggest', '-d' ], qr/option --dbname needs a value$try_help/, 'no value');
fails_with([ 'suggest', '--nested' ], qr/option --nested does not apply to "suggest"$try_help/, 'a stray option');
fails_with([ 'suggest', '--format=xml' ], qr/format "xml" is none of .*$try_help/, 'an unknown format');
fails_with(['ddl'], qr/too few arguments\nspind: hint: Usage: spind ddl .* ID/, 'no id');
fails_with([qw(suggest shop)], qr/unexpected argument "shop"\n.*-d DATABASE.*/, 'a database without -d');
fails_with([qw(ddl orders)], qr/"orders" is not the id of a suggestion\n.*/, 'a name for an id');
fails_with([qw(discover --threshold 90%)], qr/--threshold needs a share such as 0\.9, not "90%"$try_help/, 'no share');
fails_with(['suggest'], qr/there are no stored results.*\nspind: hint: Run "spind discover" first\./, 'no run yet');
fails_with([ 'discover', '--threshold=2' ], qr/.*threshold(?s:.*)/, 'the server judges the values');

my $row = qr/high +needs_cleanup +3  public\.orders \(customer_id\) -> customers \(id\)/;
prints(['discover'], qr/\Aid +confidence .*\n-+ .*\n +\d+ +$row\n\nRead 2503 rows in /, 'discover');
prints([ 'suggest', '--label', 'public' ], $row, 'suggest');
fails_with([ 'suggest', '--label=x' ], qr/.*label "x"\nspind: hint: .*public.*/, 'an unknown label');
prints([ 'discover', '--no-store' ], qr/coverage +violations(?s:.*)0\.9985 +3 /, '--no-store lists dependencies');
{
    local $ENV{PGOPTIONS} = '-c default_transaction_read_only=on';
    my $run = prints(['discover'], qr/0\.9985 +3 /, 'so does a read-only run');
    like($run->{error}, qr/^spind: notice: .*read-only/, 'and the server says why');
}
spind(qw(discover public -n odd --label=all --threshold 0.95 --max-arity=1 --search=keys --nulls=unique
      --duplicates=unaware --compare=text --exclude=a% --exclude b"\\c --include-empty));
is(sql(q{SELECT options @> '{"threshold": 0.95, "max_arity": 1, "search": "keys", "nulls": "unique",
                             "duplicates": "unaware", "compare": "text", "include_empty": true,
                             "exclude": ["a%", "b\"\\\\c"]}' AND tables_read = 4
         FROM "my tools".spind_runs WHERE label = 'all'}), 't', 'every option reaches the run');
sql(q{DELETE FROM "my tools".spind_runs WHERE label = 'all'});

my ($suggestion) = @{ json_of('suggest') };
is_deeply([ @$suggestion{qw(dep_columns orphan_rows condition)} ], [ ['customer_id'], 3, undef ], 'JSON has types');
my $id = $suggestion->{id};
my $explained = prints([qw(explain Orders customer_id)], qr/\Asuggested: .*customers \(id\)\n  id $id, score .*\n  - /,
    'explain');
is(spind('explain', $id)->{out}, $explained->{out}, 'explain an id');
is(json_of(qw(explain orders (customer_id) customers id))->[0]{verdict}, 'suggested', 'explain a given parent');
fails_with([qw(explain nothing id)], qr/relation "nothing" does not exist/, 'explain an unknown table');
fails_with([qw(explain =tags id)], qr/.*does not exist\nspind: hint: Perhaps you meant odd\."=tags"\./,
    'explain a table off the search path');
is(spind('orphans', $id)->{out}, <<'TABLE', 'orphans');
rows  kind     value
----  -------  -----
   2  missing  9001
   1  missing  9002
TABLE
is(scalar @{ json_of('orphans', $id, '--max-rows', $_->[0]) }, $_->[1], "--max-rows $_->[0]")
  for [ 0, 0 ], [ 1, 1 ], [ 'all', 2 ];
like(spind('orphans', $id, '--max-rows=1')->{error}, qr/notice: there may be more/, 'a cut list says so');
prints([qw(export dot --around orders)], qr/digraph/, 'export');
is(spind(qw(export --format json))->{out} =~ s/\s+\z//r, sql(q{SELECT "my tools".spind_export('json'::text)}) =~ s/\s+\z//r,
    'export prints what the function returns');
fails_with([qw(export png)], qr/invalid value for format: "png"\nspind: hint: .*/, 'export an unknown format');

is(spind('check')->{status}, 2, 'check fails if nothing is watched');
like(spind('check')->{error}, qr/no relationship is watched, so nothing was checked/, 'and says so');
fails_with([ 'accept', $id, 999 ], qr/suggestion 999 does not exist\n.*/, 'accept an unknown id');
is(sql('SELECT count(*) FROM "my tools".spind_decisions'), 0, 'which records none of the ids');
prints([ 'reject', $id ], qr/\ASuggestion $id is rejected/, 'reject');
prints(['suggest'], qr/\ANo suggestions/, 'which hides it');
prints([ 'accept', $id, '--note', q{it's real}, '-q' ], qr/\A\z/, 'accept, quietly');
is(sql('SELECT decision, note FROM "my tools".spind_decisions'), q{accepted|it's real}, 'which records the note');
prints([ 'check', "--format=$_" ], qr/customer_id/, "check in $_ exits with 1 on orphans", 1) for qw(text json csv);
is(spind('check')->{error}, "spind: warning: found orphans in 1 of 1 relationships\n", 'and says why');
prints([qw(check --max-orphans 3)], qr/^ *$id +3 +3  public\.orders/m, 'and with 0 if they are tolerated');
fails_with([qw(check --max-orphans -1)], qr/--max-orphans needs a whole number.*$try_help/, 'a negative tolerance');
{
    my $holder = hold('LOCK orders');
    local $ENV{PGOPTIONS} = '-c spind.lock_wait=10ms';
    prints([qw(check --max-orphans 3)], qr/not_checked .*: a table stayed locked/, 'and with 2 if it could not count', 2);
    $holder->quit;
}

my ($odd) = @{ json_of(qw(discover odd)) };
is($odd->{dep_table}, "uses\nSELECT 1/0; --", 'JSON keeps a name as it is');
prints([qw(suggest --label odd --format CSV)], qr/\Aid,label,(?s:.*),'=tags,/, 'CSV defuses a name');
my @cells = spind('orphans', $odd->{id}, '--format=csv')->{out} =~ /^(.*),1,\w+$/mg;
is_deeply([ sort @cells ],
    [ sort "'=1+1", "'+1", "'-1+1", "'\@a", qq{"'\t=1"}, "' =1", '"a;=1"', '-7', '""', '"a""b"', "\e[2J",
      "'\xEF\xBC\x9D1", "\xE6\xBC\xA2\xE5\xAD\x97" ],
    'CSV defuses formulas, and leaves numbers alone');
my $table = prints([ 'orphans', $odd->{id} ], qr/  \\x1B\[2J$/m, 'a table spells out control characters');
like($table->{out}, qr/  ''$(?s:.*)  ' =1'$/m, 'and quotes blanks');
prints([ 'explain', qq{odd."$odd->{dep_table}"}, ' "tag, ""name""" ' ], qr/\Asuggested/, 'a quoted column');

sql(qq{DELETE FROM odd."$odd->{dep_table}" WHERE length("tag, ""name""") < 32});
my $chosen = prints([ 'ddl', $odd->{id}, '--on-delete=Set Null', '--no-deferred', '--no-index' ],
    qr/ON DELETE SET NULL NOT VALID/, 'ddl takes the behaviour of the key');
unlike($chosen->{out}, qr/CREATE INDEX/, 'and can leave out the index');
prints([ 'ddl', $odd->{id}, '--deferred' ], qr/INITIALLY DEFERRED/, '--deferred');
fails_with([ 'ddl', $odd->{id}, '--deferred', '--no-deferred' ], qr/options .* cannot be used together$try_help/, 'both');
$node->safe_psql('postgres', spind('ddl', $odd->{id})->{out});
is(sql(q{SELECT convalidated FROM pg_constraint WHERE contype = 'f'}), 't', 'psql runs the output of ddl');
prints([ 'ddl', $odd->{id} ], qr/\A-- Nothing is left to do/, 'and then no step is left');

sql(q{CREATE TABLE notes AS SELECT (i % 500 + 1)::text AS customer_id FROM generate_series(1, 2000) i;
      INSERT INTO notes VALUES ('7 '), ('seven')});
my ($blocked) = grep { $_->{status} eq 'blocked' } @{ json_of('discover') };
prints([ 'orphans', $blocked->{id} ], qr/uncastable +seven$/m, 'orphans have their kind');
{
    my $holder = hold('LOCK notes');
    local $ENV{PGOPTIONS} = '-c lock_timeout=10ms';
    prints(['report'], qr/\A(?=.*-- No plan: a table stayed locked)(?=.*VALIDATE)/s,
        'a locked table costs the report only its own plan');
    $holder->quit;
}

sql(q{CREATE TABLE bills AS
      SELECT jsonb_build_object('customer_id', i % 500 + 1) AS meta FROM generate_series(1, 2000) i});
my $path = q{meta->'customer_id'};
my $nested = prints([qw(discover --nested)], qr/monitor_only .*bills \(\Q$path\E\) -> customers/, '--nested');
my ($path_id) = $nested->{out} =~ /^ *(\d+) .*bills/m;
prints([ 'explain', @$_ ], qr/\Asuggested: .*\n  id $path_id,/, "explain a path as @$_")
  for [$path_id], [ 'bills', $path ];
prints(['report'], qr/"dep_columns":\["\Q$path\E"\]/, 'the report spells a path');

sql(q{CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0});
$node->safe_psql('latin', q{
    CREATE EXTENSION spind;
    CREATE TABLE U&"caf\00E9s" (id integer PRIMARY KEY);
    INSERT INTO U&"caf\00E9s" SELECT generate_series(1, 500);
    CREATE TABLE visits AS SELECT id AS U&"caf\00E9_id" FROM U&"caf\00E9s", generate_series(1, 2)});
prints([qw(discover -d latin)], qr/-> "caf\xC3\xA9s"/, 'a LATIN1 database is shown in UTF-8');
$node->safe_psql('latin', spind(qw(ddl -d latin 1))->{out});
prints([qw(suggest -d latin)], qr/\ANo suggestions/, 'and psql runs its plan too');

sql(q{CREATE SCHEMA soft;
      CREATE TABLE soft.shops AS SELECT generate_series(1, 100) AS id;
      ALTER TABLE soft.shops ADD PRIMARY KEY (id);
      CREATE TABLE soft.sales AS SELECT CASE WHEN i > 300 THEN 777 ELSE i % 100 + 1 END AS shop_id, i > 300 AS is_deleted
      FROM generate_series(1, 400) i});
my $soft = json_of(qw(discover soft))->[0]{id};
prints([qw(suggest --label soft)], qr/ orphans +deleted_orphans .*\n.*\n.* 0 +100  soft\.sales/, 'both counts are listed');
like(prints([ 'orphans', $soft ], qr/\ANo orphans in the live rows/, 'orphans of a soft delete')->{error},
    qr/notice: .*see --all-rows/, 'point to the deleted rows');
is(prints([ 'orphans', $soft, '--all-rows' ], qr/^ *100  missing  777$/m, '--all-rows lists those')->{error},
    '', 'with no notice');

sql(q{CREATE ROLE clerk LOGIN;
      GRANT USAGE ON SCHEMA "my tools" TO clerk;
      GRANT SELECT ON orders, customers TO clerk});
prints([qw(suggest -U clerk --label public)], qr/\Aid +status .*\n.*\n *$id +needs_cleanup +3  public\.orders .*\n\z/,
    'a role that may not see scores gets a list without them');
prints([ 'explain', $id, '-U', 'clerk' ], qr/\Asuggested: .*\n  id $id, coverage /, 'and an explanation');
prints([qw(report -U clerk)], qr/"score":null(?s:.*)VALIDATE/, 'and a report');

sql(q{SELECT count(*) FROM "my tools".spind_discover('public'::text, label => 'again'::text, exclude => '{notes}'::text[])});
is_deeply([ map { $_->{label} } grep { $_->{id} == $id } @{ json_of(qw(suggest --label public)) } ], ['again'],
    'a label keeps a suggestion that a newer run has found too');

append_to_file("$folder/out", 'before');
chmod 0600, "$folder/out";
spind('orphans', 999, '-o', "$folder/out");
is(slurp_file("$folder/out"), 'before', 'a failure leaves the output file alone');
prints([ 'report', '-o', "$folder/out" ], qr/\A\z/, 'report');
like(slurp_file("$folder/out"), qr/\A<!DOCTYPE html>.*u003csvg/s, 'replaces the file');
is((stat "$folder/out")[2] & 0777, 0600, 'and keeps its mode');
fails_with([ 'suggest', '-o', "$folder/no/out" ], qr/could not write file .*: No such file or directory/, 'no folder');
{
    my ($command) = grep { -x } map { "$_/spind" } split /:/, $ENV{PATH};
    symlink $command, "$folder/spind";
    local $ENV{PATH} = $folder;
    my $run = prints(['report'], qr/"diagrams":\{\}/, 'without Graphviz there is still a report');
    like($run->{error}, qr/^spind: warning: the report has no diagrams: .*\n.*Install Graphviz/, 'and a warning');
}

done_testing();
