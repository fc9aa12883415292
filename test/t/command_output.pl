# What each command prints, in each format, and its exit status: with the extension, and without.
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
$ENV{XDG_STATE_HOME} = $folder;
my ($has_extension, $id);
my $try_help = qr/\nspind: hint: Try "spind --help".*/;

sub json_of { return decode_json(spind(@_, '--format=json')->{out}) }
sub decisions { return [ map { "@$_{qw(id decision note)}" } @{ json_of(qw(list decisions)) } ] }

# What the extension gave, the command must give alone.
my %with_extension;
sub is_as_before
{
    my ($name, $output) = @_;
    return $with_extension{$name} = $output || die "no output of $name" if $has_extension;
    return is($output, $with_extension{$name}, "$name is the same both ways");
}
sub agrees { return is_as_before("@_", spind(@_)->{out}) }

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
fails_with(['ddl'], qr/"ddl" needs ids, or a filter such as .*$try_help/, 'no id');
fails_with([qw(suggest shop)], qr/"shop" is not the id of a suggestion\n.*needs -d.*/, 'a database without -d');
fails_with([qw(ddl orders)], qr/"orders" is not the id of a suggestion\n.*/, 'a name for an id');
fails_with([qw(discover --threshold 90%)], qr/--threshold needs a share such as 0\.9, not "90%"$try_help/, 'no share');
fails_with([ 'discover', "--jobs=$_" ], qr/--jobs needs a number from 1 to 64, not "$_"$try_help/, "--jobs=$_")
  for 0, 65, '9' x 20, 'two';
fails_with([ 'suggest', '--set', $_ ], qr/--set needs NAME=VALUE, .*$try_help/, "--set $_") for 'work_mem', '=1', 'a b=1';
fails_with([qw(suggest --state=)], qr/--state needs the name of a file, not ""$try_help/, 'no state file');
fails_with([ 'discover', '--max-arity', '9' x 10 ], qr/--max-arity must be at most 2147483647, .*$try_help/, 'a huge count');
fails_with([qw(list keys)], qr/"list" needs one of dependencies, .*, not "keys"$try_help/, 'an unknown list');

sub load_tables
{
    $node->safe_psql('template1', 'DROP DATABASE postgres WITH (FORCE); CREATE DATABASE postgres');
    sql(q{
        CREATE SCHEMA "my tools";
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
    return if !$has_extension;
    sql('CREATE EXTENSION spind SCHEMA "my tools"');
    add_overloads();
    return;
}

sub test_runs
{
    fails_with(['suggest'], qr/there are no stored results.*\nspind: hint: Run "spind discover" first\./, 'no run yet');
    fails_with([ 'discover', '-q', '--threshold=2' ], qr/.*threshold(?s:.*)/, 'the core judges the values');
    fails_with([qw(discover -q --max-arity 0)], qr/--max-arity must be .*\n.*Leave out the option .*/, 'and names the option');
    fails_with([ 'discover', '-q', 'odd,public' ], qr/.*\n.*pass each as an argument of its own: 'odd', 'public'\./, 'a list');
    fails_with([qw(discover -q public.orders)], qr/.*\n.*pass --table='public\.orders'\./, 'a table for a schema');
    fails_with(['changes'], qr/there are no stored results.*\n.*/, 'no changes is no news before a run');
    prints([qw(list decisions)], qr/\ANo decisions/, 'no decisions');
    is_deeply([ glob "$folder/spind/*" ], [], 'reading has made no state file');

    my $row = qr/high +needs_cleanup +3  public\.orders \(customer_id\) -> customers \(id\)/;
    my $said = prints(['discover'], qr/\Aid +confidence .*\n-+ .*\n +\d+ +$row\n\nRead 2503 rows in /, 'discover')->{error};
    my ($state) = $said =~ /\Aspind: notice: working without the extension, with state file "(.*)"\n/;
    ok($has_extension ? !defined $state : -s $state, 'it names any state file');
    like($said, qr/; see "spind suggest" and "spind list dependencies"$/m, 'and commands in place of views');
    prints([ 'suggest', '--label', 'public' ], $row, 'suggest');
    fails_with([ 'suggest', '--label=x' ], qr/.*label "x"\nspind: hint: .*public.*/, 'an unknown label');
    prints([ 'discover', '--no-store' ], qr/coverage +violations(?s:.*)0\.9985 +3 /, '--no-store lists dependencies');
    agrees('discover', '--no-store', "--format=$_") for qw(text json csv);
    if ($has_extension)
    {
        local $ENV{PGOPTIONS} = '-c default_transaction_read_only=on';
        my $run = prints(['discover'], qr/0\.9985 +3 /, 'so does a read-only run');
        like($run->{error}, qr/^spind: notice: .*read-only(?s:.*)^spind: hint: With --state/m, 'which says why, and what helps');
        prints([ 'discover', '--state', "$folder/own" ], $row, '--state gives suggestions there');
    }
    spind(qw(discover public -n odd --label=all --threshold 0.95 --max-arity=1 --search=keys --nulls=unique
          --duplicates=unaware --compare=text --exclude=a% --exclude b"\\c --include-empty -j 1
          --set spind.min_parallel_values=0));
    my ($all) = @{ json_of(qw(list runs --label all)) };
    is_deeply([ @{ $all->{options} }{qw(threshold max_arity search nulls duplicates compare include_empty exclude)},
                @$all{qw(tables_read workers)} ],
        [ 0.95, 1, qw(keys unique unaware text), JSON::PP::true, [ 'a%', 'b"\c' ], 4, 0 ], 'every option reaches the run');
    return;
}

sub test_one_suggestion
{
    my ($suggestion) = @{ json_of('suggest') };
    is_deeply([ @$suggestion{qw(dep_columns orphan_rows condition)} ], [ ['customer_id'], 3, undef ], 'JSON has types');
    $id = $suggestion->{id};
    my $explained = prints([qw(explain Orders customer_id)], qr/\Asuggested: .*customers \(id\)\n  id $id, score .*\n  - /,
        'explain');
    is(spind('explain', $id)->{out}, $explained->{out}, 'explain an id');
    is(json_of(qw(explain orders (customer_id) customers id))->[0]{verdict}, 'suggested', 'explain a given parent');
    fails_with([qw(explain nothing id)], qr/relation "nothing" does not exist/, 'explain an unknown table');
    fails_with([qw(explain =tags id)], qr/.*does not exist\nspind: hint: Perhaps you meant odd\."=tags"\./,
        'explain a table off the search path');
    is(spind('orphans', $id)->{out},
        join('', map { "$_\n" } 'rows  kind     value', '----  -------  -----', '   2  missing  9001', '   1  missing  9002'),
        'orphans');
    is(scalar @{ json_of('orphans', $id, '--max-rows', $_->[0]) }, $_->[1], "--max-rows $_->[0]")
      for [ 0, 0 ], [ 1, 1 ], [ 'all', 2 ];
    like(spind('orphans', $id, '--max-rows=1')->{error}, qr/notice: there may be more/, 'a cut list says so');
    prints([qw(export dot --around orders)], qr/digraph/, 'export');
    is(spind(qw(export --format json))->{out} =~ s/\s+\z//r, sql(q{SELECT "my tools".spind_export('json'::text)}) =~ s/\s+\z//r,
        'export prints what the function returns') if $has_extension;
    fails_with([qw(export png)], qr/invalid value for format: "png"\nspind: hint: .*/, 'export an unknown format');

    for my $format (qw(text json csv))
    {
        agrees(@$_, "--format=$format") for ['suggest'], [ 'explain', $id ], [ 'orphans', $id ], [ 'ddl', $id ];
    }
    like(spind('ddl', $id)->{out}, qr/^-- .*see "spind orphans $id" and "spind fix $id STRATEGY"\./m, 'comments name commands');
    return;
}

sub test_checks
{
    is(spind('check')->{status}, 2, 'check fails if nothing is watched');
    like(spind('check')->{error}, qr/with "spind accept" or "spind declare"(?s:.*)so nothing was checked/, 'and says so');
    fails_with([ 'accept', $id, 999 ], qr/suggestion 999 does not exist\n.*/, 'accept an unknown id');
    is_deeply(decisions(), [], 'which records none of the ids');
    prints([ 'reject', $id ], qr/\ASuggestion $id is rejected/, 'reject');
    prints(['suggest'], qr/\ANo suggestions/, 'which hides it');
    prints([ 'accept', $id, '--note', q{it's real}, '-q' ], qr/\A\z/, 'accept, quietly');
    is_deeply(decisions(), ["$id accepted it's real"], 'which records the note');
    prints([ 'check', "--format=$_" ], qr/customer_id/, "check in $_ exits with 1 on orphans", 1) for qw(text json csv);
    is(spind('check')->{error}, "spind: warning: found orphans in 1 of 1 relationships\n", 'and says why');
    prints([qw(check --max-orphans 3)], qr/^ *$id +3 +3  public\.orders/m, 'and with 0 if they are tolerated');
    fails_with([qw(check --max-orphans -1)], qr/--max-orphans needs a whole number.*$try_help/, 'a negative tolerance');
    return;
}

sub test_lists
{
    sql(q{CREATE SCHEMA lists;
          CREATE TABLE lists.kept AS SELECT 70000 + i AS warehouse_id, i AS secret FROM generate_series(1, 100) i;
          INSERT INTO orders VALUES (9003)});
    spind(qw(discover lists --exclude kept.secret));
    spind(qw(discover public));
    prints(['changes'], qr/^public +$id +more_orphans +3 +4  public\.orders \(customer_id\) -> customers \(id\)$/m, 'changes');
    prints([qw(changes --label lists)], qr/\ANo changes/, 'of one label');
    fails_with([ @$_, '--label=x' ], qr/no results are stored under label "x"\n.*/, "@$_ of an unknown label")
      for ['changes'], [qw(list runs)];
    my $time = qr/\d{4}-\d\d-\d\d \d\d:\d\d UTC/;
    prints([qw(list dependencies --label public)], qr/^public +\d\.\d\d +0\.9980 +4  public\.orders /m, 'list dependencies');
    prints([qw(list skipped --label lists)], qr/^lists +lists\.kept\.secret +\w/m, 'list skipped');
    prints([qw(list unresolved)], qr/^lists +lists\.kept \(warehouse_id\) +\w/m, 'list unresolved');
    prints([qw(list decisions)], qr/^ *$id +accepted +\S+ +$time +public\.orders .*: it's real$/m, 'list decisions');
    prints([qw(list Runs)], qr/^ *1 +$time +2 +2503 +no +\S+ +public$/m, 'list runs');
    prints([qw(list history)], qr/$time +$id +4 +more_orphans +public\.orders .*\n\z/, 'list history');
    fails_with([qw(list decisions --label public)], qr/decisions have no label\n.*/, 'decisions of a label');
    for my $command (['changes'], map { [ 'list', $_ ] } qw(dependencies skipped unresolved decisions runs history))
    {
        local $ENV{PGOPTIONS} = '-c DateStyle=German -c TimeZone=Asia/Tokyo -c extra_float_digits=-10';
        my $json = spind(@$command, '--format=json')->{out};
        # What is left does not depend on the clock, the OIDs or the machine.
        $json =~ s/"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d*[1-9])?\+00:00"/TIME/g;
        $json =~ s/(relid|workers|temp_bytes)":\d+/$1/g;
        $json =~ s/(phase_seconds|counters)":\{.*?\}(?=,"candidates|,"rows_reused|\}[],])/$1/g;
        is_as_before("@$command", $json);
    }
    sql('DELETE FROM orders WHERE customer_id = 9003');
    return;
}

sub test_locked_check
{
    my $holder = hold('LOCK orders');
    prints([qw(check --max-orphans 3 --set spind.lock_wait=10ms)], qr/not_checked .*: a table stayed locked/,
        'check exits with 2 if it could not count', 2);
    $holder->quit;
    return;
}

sub test_repairs
{
    my $orphans = 'SELECT count(*) FROM orders WHERE customer_id > 9000';
    prints([ 'recount', $id ], qr/\Arows +orphans +placeholders\n.*\n2003 +3 +0\n\z/, 'recount');
    fails_with([ 'fix', $id, 'burn' ], qr/.*burn.*\n.*/, 'an unknown strategy');
    prints([ 'undo', $id ], qr/\A-- Nothing is left to do\.\n\z/, 'nothing to undo');
    for ([ [ 'fix', $id, 'set-null' ], 0, 'ready' ], [ [ 'undo', $id ], 3, 'needs_cleanup' ])
    {
        my ($command, $left, $status) = @$_;
        my $script = spind(@$command)->{out};
        is(!!($script =~ /^-- .*run "spind recount $id".*\n\z/m), !$has_extension, "$command->[0] asks for any recount");
        unlike($script, qr/^-- .*spind_(?!saved)/m, 'its comments name no function');
        sql($script);
        is(sql($orphans), $left, 'psql runs it');
        spind('recount', $id) if !$has_extension;
        is(json_of(qw(suggest --label public))->[0]{status}, $status, "and the status is $status");
    }
    return;
}

sub test_sharing_decisions
{
    my ($declared) = prints([qw(declare lists.kept secret customers --note mine)], qr/\ARelationship \d+ is declared/,
        'declare')->{out} =~ /(\d+)/;
    is_deeply(json_of(qw(declare lists.kept secret customers id --note mine)), [ { id => $declared } ], 'its id in JSON');
    fails_with([qw(declare orders nothing customers)], qr/column "nothing" of .* does not exist(?s:.*)/, 'an unknown column');
    my $both = [ "$id accepted it's real", "$declared declared mine" ];
    is_deeply(decisions(), $both, 'list decisions has it');
    my $exported = spind(qw(export decisions))->{out};
    fails_with([ 'retract', $id, 999 ], qr/suggestion 999 does not exist\n.*/, 'retract an unknown id');
    is_deeply(decisions(), $both, 'which takes back none');
    prints([ 'retract', $id, $declared, $id ], qr/\AThe decision on $id is retracted\.\n.* $declared .*\n\z/, 'retract');
    is_deeply(decisions(), [], 'takes back all');

    my $file = "$folder/decisions-$has_extension";
    append_to_file($file, "\xEF\xBB\xBF" . $exported =~ s/\n/\r\n/gr);
    append_to_file("$file.bad", $exported =~ s/"kept"/"lost"/r);
    fails_with([ 'import', "$file.bad" ], qr/no decision was imported.*\n.*Line 2: relation lists\.lost does not exist\n.*/,
        'import names what does not fit');
    fails_with([ 'import', "$file.none" ], qr/could not read file .*\n.*/, 'a missing file');
    fails_with([qw(import -)], qr/standard input is empty/, 'no input');
    ok(IPC::Run::run([ qw(spind import - --state), "$file.state" ], '<', $file, '>', \my $confirmation), 'import from a pipe');
    is($confirmation, "Imported 2 decisions.\n", 'of a file as Windows saves it');
    prints([ 'import', "$file.state" ], qr/\AImported 2 decisions/, 'import a state file');
    is(spind(qw(export decisions))->{out}, $exported, 'the decisions are back');
    spind('retract', $declared);
    return;
}

sub test_odd_names
{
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


    sql(q{CREATE TABLE lists."Run spind_discover" (spind_inds int)});
    fails_with([ 'explain', 'lists."Run spind_discover"', 'x' ], qr/column "x" of relation lists\."Run spind_discover" (?s:.*)/,
        'a name is never respelled');
    return;
}

sub test_kinds_of_keys
{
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
    return;
}

sub test_encodings
{
    my $extension = $has_extension ? 'CREATE EXTENSION spind;' : '';
    for ([ 'latin', 'LATIN1', "caf\xC3\xA9", "caf\xC3\xA9" ], [ 'bytes', 'SQL_ASCII', "caf\xE9", 'caf\xE9' ])
    {
        my ($name, $encoding, $typed, $shown) = @$_;
        local $ENV{PGDATABASE} = my $database = "$name$has_extension";
        sql(qq{CREATE DATABASE $database ENCODING $encoding TEMPLATE template0});
        $node->safe_psql($database, qq{
            SET client_encoding = $encoding;
            $extension
            CREATE TABLE "caf\xE9s" (id integer PRIMARY KEY);
            INSERT INTO "caf\xE9s" SELECT generate_series(1, 500);
            CREATE TABLE visits AS SELECT id AS "caf\xE9_id" FROM "caf\xE9s", generate_series(1, 2)});
        prints([ 'discover', '--label', $typed ], qr/-> "\Q$shown\Es"(?s:.*)label "\Q$shown\E"/, "$encoding is shown in UTF-8");
        utf8::decode(my $decoded = $shown);
        is(json_of('suggest', '--label', $typed)->[0]{ref_table}, "${decoded}s", 'in JSON');
        is(decode_json(spind(qw(export json))->{out})->{relationships}[0]{ref_table}, "${decoded}s", 'in an export');
        prints([qw(suggest --format=csv)], qr/,\Q$shown\Es,/, 'in CSV');
        my ($data) = spind('report')->{out} =~ m{id="data"[^>]*>(.*?)</script>}s;
        is(decode_json($data)->{keys}[0]{ref_table}, "${decoded}s", 'in the report');
        fails_with([ 'explain', "${typed}s", 'x' ], qr/column "x" of relation public\."\Q$shown\Es" (?s:.*)/, 'and in messages');
        fails_with([ 'explain', "${typed}z", 'x' ], qr/relation "\Q$shown\Ez" does not exist/, 'of the command too');
        spind('declare', 'visits', "${typed}_id", "${typed}s", '--note', $typed);
        spind(qw(export decisions -o), "$folder/$database");
        spind(qw(retract 1));
        spind('import', "$folder/$database");
        prints([qw(list decisions)], qr/declared .*: \Q$shown\E$/m, 'a decision keeps its names and note');
        {
            local $ENV{PGCLIENTENCODING} = 'UTF8';
            $node->safe_psql($database, spind(qw(ddl 1))->{out});
        }
        prints(['suggest'], qr/\ANo suggestions/, 'and psql runs the plan');
    }
    fails_with([ 'accept', $id, '--note', "caf\xE9" ], qr/invalid byte sequence for encoding "UTF8"(?s:.*)/, 'bad UTF-8');
    return;
}

sub test_other_roles
{
    sql(q{CREATE ROLE clerk LOGIN;
          GRANT USAGE ON SCHEMA "my tools" TO clerk;
          GRANT SELECT ON orders, customers TO clerk});
    prints([qw(suggest -U clerk --label public)], qr/\Aid +status .*\n.*\n *$id +needs_cleanup +accepted +3  public\.orders .*\n\z/,
        'a role that may not see scores gets a list without them');
    prints([ 'explain', $id, '-U', 'clerk' ], qr/\Asuggested: .*\n  id $id, coverage /, 'and an explanation');
    prints([qw(report -U clerk)], qr/"score":null(?s:.*)VALIDATE/, 'and a report');
    return;
}

sub test_labels
{
    spind(qw(discover public --label again --exclude notes));
    is_deeply([ map { $_->{label} } grep { $_->{id} == $id } @{ json_of(qw(suggest --label public)) } ], ['again'],
        'a label keeps a suggestion that a newer run has found too');
    return;
}

sub test_output_files
{
    unlink "$folder/out";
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
        mkdir "$folder/bin";
        symlink $command, "$folder/bin/spind";
        local $ENV{PATH} = "$folder/bin";
        my $run = prints(['report'], qr/"diagrams":\{\}/, 'without Graphviz there is still a report');
        like($run->{error}, qr/^spind: warning: the report has no diagrams: .*\n.*Install Graphviz/, 'and a warning');
    }
    return;
}

for my $way (1, 0)
{
    $has_extension = $way;
    note $has_extension ? 'with the extension' : 'without the extension';
    load_tables();
    test_runs();
    test_one_suggestion();
    test_checks();
    test_lists();
    test_locked_check();
    test_repairs();
    test_sharing_decisions();
    test_odd_names();
    test_kinds_of_keys();
    test_encodings();
    test_other_roles() if $has_extension;
    test_labels();
    test_output_files();
}

done_testing();
