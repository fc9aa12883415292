# The commands index, joinable and search.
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
    CREATE TABLE teams AS SELECT i AS id, 'Team ' || i AS name FROM generate_series(1, 3) i;
    CREATE TABLE players AS SELECT 1 + i % 3 AS team_id, 'Player ' || i AS name FROM generate_series(1, 6) i;
    CREATE VIEW two_teams AS SELECT name AS title FROM teams LIMIT 2;
    ALTER DATABASE postgres SET default_transaction_isolation = 'repeatable read';
});
add_overloads();
my $example = qq{{"t": "Team 1", "p": ["Player 3"], "line\\nbreak": "?"}};

fails_with([ 'search', $example ], qr/the search index has no column .*\n.*"spind index SCHEMA".*/, 'no index');
fails_with([ @$_, '--state', "$folder/state" ], qr/"$_->[0]" needs the extension\nspind: hint: Leave out --state\./,
    "$_->[0] with --state") for ['index'], [qw(joinable players name)], [ 'search', $example ];
prints(['index'], qr/^ *2 +0 +0 +9  public$/m, 'index reads the current schema');
prints([qw(index public --force --format csv)], qr/^public,2,0,0,4,9$/m, 'and again by force');
prints([qw(joinable players team_id -k 1)], qr/^ *1 +1\.00  sketch +public\.teams \(id\)\n\z/m, 'joinable');
prints([qw(joinable players name)], qr/\ANo indexed column/, 'which may find nothing');

my $script = prints([ 'search', $example, '--top=1' ],
    qr/\A-- 1\. score 0\.\d\d, reproduced 0\.66: public\.teams, public\.players; no column for line\\.*break\nSELECT /, 'search')->{out};
like($node->safe_psql('postgres', $script), qr/"p": \["Player 3", "Player 6"\], "t": "Team 1"/, 'psql runs its output');
append_to_file("$folder/example.json", "\xEF\xBB\xBF$example\r\n");
is(spind('search', "$folder/example.json", '-k1')->{out}, $script, 'a file, as Windows saves it');
is_deeply(decode_json(spind(qw(search -t two_teams --format json))->{out})->[0]{tables}, ['teams'], 'a view');

my $locker = hold('LOCK teams');
prints([ 'search', '{"t": "Team 1"}' ], qr/\A-- 1\. score 0\.\d\d, not tried: public\.teams$/m, 'it does not wait for a locked table');
$locker->quit;

append_to_file("$folder/wide.json", "\xFF\xFE{\0}\0");
fails_with([ 'search', "$folder/wide.json" ], qr/file .* holds a zero byte\n.*UTF-16\./, 'UTF-16');
fails_with([qw(search -)], qr/standard input is empty/, 'no input');
fails_with([qw(search teams)], qr/could not read file "teams": .*\n.*--table\./, 'a table without -t');
fails_with(['search'], qr/"search" needs one example.*\n.*/, 'no example');

done_testing();
