# Without the extension, the command reads as a role that may only SELECT, under one snapshot.
use strict;
use warnings;
use Command;
use List::Util;
use Outside;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $node = new_plain_server('', allows_streaming => 1);
my @reader = qw(-U reader);

my $traces = 'SELECT pg_snapshot_xmax(pg_current_snapshot()), (SELECT count(*) FROM pg_namespace)';
my $before = sql($traces);
is(found(@reader, '--jobs=1'), $FOUND, 'one connection finds what the extension does');
is(found(@reader, @PARALLEL), $FOUND, 'and so do three');
is(found(@reader, map { "--set=spind.$_" } qw(work_mem=1MB chunk_rows=256 merge_fan_in=3)), $FOUND, 'with little memory');
prints([ qw(discover shop), @reader, @PARALLEL ], qr/high +needs_cleanup +200 +shop.orders \(customer_id\)/, 'it suggests');
prints([ qw(list runs --format=json), @reader ], qr/"rows_read":42000,.*"connections": ?3/, 'on three connections');
is(sql($traces), $before, 'it has written nothing, and made no temporary schema');

fails_with([ qw(discover shop -q --set=spind.workmem=1GB) ], qr/invalid configuration parameter name "spind.workmem"\n.*/,
    'a setting that does not exist');
{
    local $ENV{PGOPTIONS} = '-c spind.work_mem=1gb';
    fails_with([qw(discover shop -q)], qr/invalid value for parameter "spind.work_mem": "1gb"\n.*GB.*/,
        'a bad value, which the server cannot check');
}

{
    my $run = start_slowly('--no-store', '-q', @PARALLEL);
    sql('BEGIN; CREATE TABLE kept AS TABLE shop.customers; DELETE FROM shop.customers; COMMIT');
    is(finish($run)->{out}, $FOUND, 'all connections see the rows of one moment');
    sql('INSERT INTO shop.customers TABLE kept; DROP TABLE kept');
}

{
    sql('ALTER ROLE reader CONNECTION LIMIT 1');
    wait_for(q{SELECT count(*) = 0 FROM pg_stat_activity WHERE usename = 'reader'});
    my $run = spind(qw(discover shop --no-store --format=csv), @reader, @PARALLEL);
    is($run->{out}, $FOUND, 'where the server allows one connection, that does');
    like($run->{error}, qr/reading on 1 connection, as no more can be had\n.*too many connections/, 'and it says so');
    sql('ALTER ROLE reader CONNECTION LIMIT -1');
}

sql(q{CREATE SCHEMA odd;
      GRANT USAGE ON SCHEMA odd TO reader;
      CREATE TABLE odd.parents AS SELECT i AS id, i::text AS secret FROM generate_series(1, 20000) i;
      CREATE TABLE odd.parts (parent_id int) PARTITION BY HASH (parent_id);
      CREATE TABLE odd.part_0 PARTITION OF odd.parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
      CREATE TABLE odd.part_1 PARTITION OF odd.parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
      INSERT INTO odd.parts SELECT generate_series(1, 5000);
      ALTER TABLE odd.part_1 ENABLE ROW LEVEL SECURITY;
      CREATE TABLE odd.filtered AS TABLE odd.parts;
      ALTER TABLE odd.filtered ENABLE ROW LEVEL SECURITY;
      CREATE TABLE odd.closed AS TABLE odd.parts;
      CREATE UNLOGGED TABLE odd.unlogged (note text);
      CREATE TABLE odd.huge AS SELECT repeat('x', 20000000) AS body, ARRAY[repeat('y', 20000000)] AS bodies;
      GRANT SELECT (id) ON odd.parents TO reader;
      GRANT SELECT ON odd.parts, odd.part_1, odd.filtered, odd.unlogged, odd.huge TO reader});
my @odd = (qw(discover odd --set=spind.work_mem=16MB --nested), @reader, @PARALLEL);
my @skipped = (qw(list skipped --label=odd), @reader);
spind(@odd);
prints([ qw(list dependencies --label=odd --format=csv), @reader ],
    qr/\A.*\n\d+,odd,odd,parts,\{parent_id\},odd,parents,\{id\},1,1,5000,0,5000,20000,.*\n\z/,
    'grants on a column and on a partitioned table are enough');
is(spind(@skipped, '--format=csv')->{out} =~ s/^.*?,.*?,.*?,|,\w+$//mgr, <<'END', 'the rest is listed');
table_name,column_name,reason
closed,,permission denied
filtered,,row-level security would hide rows
huge,bodies,"a value needs more memory than ""spind.work_mem"" allows"
huge,bodies->...,"a value needs more memory than ""spind.work_mem"" allows"
huge,body,"a value needs more memory than ""spind.work_mem"" allows"
parents,secret,permission denied
END

spind(qw(reject --table=lines --label=shop), @reader);
prints([qw(suggest --label=shop)], qr/\A(?!.*shop.lines).*shop.orders/s, 'the decisions in a file count for any role');
spind('retract', spind(qw(list decisions))->{out} =~ /^ *(\d+) /mg);
prints([ qw(list decisions), @reader ], qr/\ANo decisions/, 'which can take them back');

$node->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'base', has_streaming => 1);
$standby->start;
{
    local $ENV{PGPORT} = $standby->port;
    is(found(@reader, @PARALLEL), $FOUND, 'a standby shares its snapshot too');
    spind(@odd);
}
prints(\@skipped, qr/unlogged table cannot be read on a standby/, 'and shares a state file with its primary');

$standby->safe_psql('postgres', 'SELECT pg_wal_replay_pause()');
sql('CREATE TABLE shop.returns AS SELECT 7 AS order_id');
spind(qw(declare shop.returns order_id shop.orders));
spind(qw(discover shop --port), $standby->port);
prints([qw(list decisions)], qr/declared.*shop.returns/, 'a run on a standby that lags forgets no decision');

sub round_trips
{
    my ($tables) = @_;
    sql(qq{DROP SCHEMA IF EXISTS many CASCADE;
           CREATE SCHEMA many;
           CREATE TABLE many.codes AS SELECT md5(i::text) AS code FROM generate_series(1, 50) i;
           ALTER TABLE many.codes ADD PRIMARY KEY (code);
           SELECT format('CREATE TABLE many.t%s AS SELECT CASE WHEN random() < 0.5 THEN upper(code) ELSE code END
                          AS code_id FROM many.codes', n) FROM generate_series(1, $tables) n \\gexec});
    my ($folder, $socket) = (PostgreSQL::Test::Utils::tempdir_short(), '.s.PGSQL.' . $node->port);
    my @far = ('scripts/lib/slow-link.pl', 20, "$folder/$socket", $node->host . "/$socket", 'spind');
    my ($out) = run_command([ @far, qw(discover many --jobs=1 --host), $folder, "--state=$folder/state" ]);
    is(scalar(() = $out =~ /code_id/g), $tables, "$tables broken references, each of which takes queries");
    spind(qw(accept --status=needs_cleanup), "--state=$folder/state");
    $out .= "\n" . (run_command([ @far, qw(import --host), $folder, "$folder/state", "--state=$folder/other" ]))[0];
    like($out, qr/^Imported $tables decisions/m, 'and as many decisions');
    return List::Util::sum($out =~ /^(\d+) round trips/mg);
}
cmp_ok(round_trips(60), '<', round_trips(2) + 20, 'their round trips do not add up');

done_testing();
