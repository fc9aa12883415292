# Real pg_cron runs what spind_schedule gives it, over libpq and in background workers.
# Jobs are due "@reboot", so that no test waits for the next minute.
use strict;
use warnings;
use Command;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Spind;
use Test::More;

my $node = new_server();
my $nightly = q{SELECT spind_schedule('0 3 * * *', 'shop')};
my $stored = load_shop();
unless (sql(q{SELECT count(*) FROM pg_available_extensions WHERE name = 'pg_cron'}))
{
    like(error_of($nightly), qr/not installed.*apt install postgresql-\d+-cron/s, 'pg_cron is missing');
    done_testing();
    exit;
}

sub restart_with
{
    $node->append_conf('postgresql.conf', $_[0]);
    $node->restart;
    return;
}

sub hint_in { return $_[0] =~ /^HINT:  As a superuser, run[^:]*: (.*)/m ? $1 : die "no step in: $_[0]" }

sub status_of { return sql("SELECT status FROM spind_schedules WHERE label = '$_[0]' AND database = 'postgres'") }

# Each error gives the step that leads to the next.
like(error_of($nightly), qr/pg_cron is not loaded.*shared_preload_libraries.*cron.database_name = 'postgres'/s,
    'without pg_cron, the error says how to load it');
restart_with("shared_preload_libraries = pg_cron\ncron.host = '" . $node->host . "'\n");
sql(hint_in(error_of($nightly)));
sql(q{CREATE ROLE clerk LOGIN; GRANT USAGE ON SCHEMA shop TO clerk; GRANT SELECT ON shop.customers, shop.orders TO clerk});
sql(hint_in(error_of("SET ROLE clerk; $nightly")));

my $job = sql($nightly);
is(sql('SELECT label, schedule, status, last_success FROM spind_schedules'), 'shop nightly|0 3 * * *|waiting|',
    'a new job waits');
is(sql(q{SELECT spind_schedule(E' @Reboot\n', 'shop'); SELECT count(*), min(schedule) FROM cron.job}),
    "$job\n1|\@reboot", 'a second call updates it');

my $odd = q{E'it''s \\\\ */ \n"odd"'};
my $options = q{threshold => 0.123456789012345, max_arity => 2, search => 'keys', nulls => 'subset',
                duplicates => 'unaware', compare => 'text', exclude => ARRAY['%.code', 'a''b\\\\'],
                include_empty => true, tables => '{orders, customers}'};
sql(qq{SET search_path = shop, public;
       SELECT spind_schedule('\@reboot', $options, label => $odd);
       SELECT count(*) FROM spind_discover($options, label => 'by hand');
       SET ROLE clerk;
       SELECT spind_schedule('\@reboot', ARRAY['shop', 'public'])});
sql(q{CREATE SCHEMA doomed; SELECT spind_schedule('@reboot', 'doomed'); DROP SCHEMA doomed});

sql('CREATE DATABASE app');
$node->safe_psql('app', 'CREATE SCHEMA "Far Away"; CREATE EXTENSION spind SCHEMA "Far Away"; CREATE TABLE t (id int)');
my $elsewhere = ($node->psql('app', q{SELECT "Far Away".spind_schedule('@reboot', 'public')}))[2];
like($elsewhere, qr/pg_cron keeps its jobs in database "postgres", not in "app"/, 'in another database');
sql(hint_in($elsewhere));

# The command needs no second step, and keeps one job for a label.
@ENV{qw(PGHOST PGPORT PGDATABASE)} = ($node->host, $node->port, 'app');
prints([ 'schedule', '0 3 * * *', '--format=csv' ], qr/\Alabel,.*\npublic nightly,0 3 \* \* \*,waiting,.*\n\z/,
    'the command schedules from there');
prints([qw(schedule @reboot public)], qr/public nightly +\S* *\@reboot/, 'and updates the job');
fails_with([qw(schedule 03:00)], qr/invalid schedule: "03:00"\n.*/, 'but checks it first');
$node->safe_psql('app', 'GRANT USAGE ON SCHEMA "Far Away" TO clerk');
my $refusal = spind(qw(schedule @daily -U clerk))->{error};
sql($refusal =~ /run this in database "postgres": (GRANT.*)/ ? $1 : die "no step in: $refusal");
prints([qw(schedule @daily -U clerk --label=mine --nested --format=csv)], qr/\nmine,'\@daily,.*,clerk,\d+,0\n\z/,
    'so does a plain role, after the grant that the error names');
fails_with([qw(unschedule mine)], qr/you have no run scheduled under label "mine"\n.*/, 'only it removes its job');
prints([qw(unschedule mine -U clerk)], qr/\A\z/, 'which it does');
prints([qw(schedule -U clerk)], qr/No run is scheduled/, 'and then has none');
prints([qw(schedule @daily shop --label=here -d postgres)], qr/here +\S* *\@daily/, "in pg_cron's database too");
prints([qw(schedule @daily shop --label=here -d postgres --set spind.cache_limit=1024MB)], qr/here/, 'with a cache');
my $cached = sql(q{SELECT command FROM cron.job WHERE jobname LIKE '%: here'});
like($cached, qr/cache_limit => '1GB'/, 'whose limit is in the job');
like(sql("VACUUM; $cached; $cached; SELECT rows_reused FROM spind_runs WHERE is_current AND label = 'here';
          DELETE FROM spind_runs WHERE label = 'here'; SHOW spind.cache_limit"),
    qr/\n[1-9]\d*\n0\z/, 'and holds for it alone');
like(error_of(q{SELECT spind_schedule('@daily', 'shop', cache_limit => 'lots')}),
    qr/invalid value for parameter "spind.cache_limit"/, 'a bad one is refused at once');
prints([qw(unschedule here -d postgres)], qr/\A\z/, 'both ways');

# Without the extension it writes a line, which a shell can run once cron has read it.
my $state = PostgreSQL::Test::Utils::tempdir() . "/it's 100%.state";
my $line = prints([ 'schedule', '0 3 * * *', '-d', 'dbname=postgres sslmode=disable password=secret',
        qw(shop --exclude=%.code --exclude=a\%b --nested --state), $state ],
    qr/\A0 3 \* \* \* spind discover (?:[^%]|(?<!\\)\\%)*\n\z/, 'a line for a crontab', 2)->{out};
like($line, qr/^(?!.*secret).*sslmode=disable/, 'with all of the connection but its password');
fails_with([ qw(schedule @daily nosuch -d postgres --state), $state ], qr/schema "nosuch" does not exist(\n.*)?/,
    'and only for a run that would start');
command_ok([ 'env', '-i', "PATH=$ENV{PATH}", 'sh', '-c', substr($line, 10) =~ s/\\%/%/gr ], 'which works');
prints([ qw(list runs -d postgres --format=csv --state), $state ], qr/,shop nightly,.*""nested"": true.*%\.code/,
    'with the options');

my $nights = 0;
for my $uses_workers ('off', 'on')
{
    my $mode = "cron.use_background_workers = $uses_workers";
    ++$nights;
    sql('INSERT INTO shop.lines (order_id) VALUES (3)') if $nights == 2;
    restart_with("$mode\nmax_worker_processes = 20\nmax_connections = 20\nspind.max_workers = 2\nspind.min_parallel_values = 0\n");
    wait_for("SELECT count(*) = 5 * $nights FROM cron.job_run_details WHERE status IN ('succeeded', 'failed')");

    is(sql(q{SELECT count(*), bool_and(workers > 0) FROM spind_runs WHERE label = 'shop nightly'}),
        "$nights|t", "$mode: the run is stored, and had workers");
    is(sql(digest_of(q{spind_inds WHERE label = 'shop nightly'})), $stored, 'with the results of a call by hand')
      if $nights == 1;
    is(sql(qq{SELECT count(*), count(DISTINCT options) FROM spind_runs WHERE is_current AND label IN ($odd, 'by hand')}),
        '2|1', 'every option arrives');
    is($node->safe_psql('app', 'SELECT label, count(*) FROM "Far Away".spind_runs GROUP BY 1'),
        "public nightly|$nights", 'so does the job of the other database');
    is( sql(qq{SELECT database, replace(label, $odd, 'odd'), status, last_success IS NOT NULL,
                      error ~ 'schema "doomed" does not exist' FROM spind_schedules}),
        join("\n", 'app|public nightly|ok|t|', 'postgres|doomed nightly|failed|f|t', 'postgres|odd|ok|t|',
            'postgres|public,shop nightly|ok|t|', 'postgres|shop nightly|ok|t|'),
        'spind_schedules tells which failed, and why');
    prints(['schedule'], qr/public nightly .* ok .*\d\d:\d\d/, 'the command shows the job of the other database');
    prints(['metrics'], qr/^spind_failed_runs\{database="app",label="public nightly",.*\} 0$/m, 'and counts its failures');
    is( sql(q{SET ROLE pg_monitor; SELECT name, value FROM spind_metrics
              WHERE labels->>'label' = 'doomed nightly' AND name ~ 'failed|timestamp'}),
        "spind_failed_runs|$nights\nspind_last_success_timestamp_seconds|0",
        'pg_monitor learns of a job that has only ever failed');
}
is(sql(q{SELECT dep_columns, change, orphans_before, orphans_now FROM spind_changes WHERE label = 'shop nightly'}),
    '{order_id}|more_orphans|0|1', 'the second night has a change');
is(sql('SET ROLE clerk; SELECT label, role, status FROM spind_schedules'), 'public,shop nightly|clerk|ok',
    'a role sees only its own jobs');
is(sql(q{SET ROLE clerk; SELECT labels->>'label', value FROM spind_metrics WHERE name = 'spind_failed_runs'}),
    'public,shop nightly|0', 'and only their failures');
like(error_of(q{SET ROLE clerk; SELECT spind_unschedule('shop nightly')}),
    qr/"clerk" has no run scheduled under label "shop nightly".*'public,shop nightly'/s, 'and removes no others');

# The night that never came: the job and its last run are made two days old.
sql(qq{SELECT spind_schedule(to_char(now() AT TIME ZONE 'GMT' - interval '1 hour', 'MI HH24 * * *'), 'shop');
       UPDATE cron.job_run_details SET start_time = start_time - interval '2 days' WHERE jobid = $job;
       UPDATE spind_internal.runs SET finished_at = finished_at - interval '2 days'});
is(status_of('shop nightly'), 'ok', 'a time before the job was made is not missed');
sql(qq{UPDATE cron.job SET command = regexp_replace(command, 'scheduled [0-9]+', 'scheduled 2001') WHERE jobid = $job});
is(status_of('shop nightly'), 'missed', 'a run that never started is');
sql(q{SELECT count(*) FROM spind_discover('shop', label => 'shop nightly')});
is(status_of('shop nightly'), 'ok', 'until it is made up for');
sql("SELECT cron.alter_job($job, active => false)");
is(status_of('shop nightly'), 'paused', 'an inactive job is paused');

# The jobs and their history are in a dump.
my $dump = $node->basedir . '/dump.sql';
my $schedules = 'SELECT database, label, schedule, role FROM spind_schedules';
my $before = sql($schedules);
my $runs = sql('SELECT count(*) FROM spind_runs');
command_ok([ 'pg_dump', '--file', $dump, $node->connstr('postgres') ], 'a dump');
sql('DROP EXTENSION pg_cron, spind; DROP SCHEMA shop CASCADE; DROP SCHEMA IF EXISTS cron');
sql(slurp_file($dump));
is(sql($schedules), $before, 'brings back the schedules');
is(sql(q{INSERT INTO shop.lines (order_id) VALUES (4);
         SELECT count(*) > 0 FROM spind_discover('shop', label => 'shop nightly');
         SELECT change, orphans_before, orphans_now FROM spind_changes WHERE label = 'shop nightly'}),
    "t\nmore_orphans|1|2", 'and the history goes on');

sql(qq{SELECT spind_unschedule('shop nightly'), spind_unschedule($odd)});
sql(hint_in(($node->psql('app', q{SELECT "Far Away".spind_unschedule('public nightly')}))[2]));
is(sql(q{SELECT string_agg(jobname, ';' ORDER BY jobname), (SELECT count(*) FROM spind_runs) FROM cron.job}),
    'spind postgres: doomed nightly;spind postgres: public,shop nightly|' . ($runs + 1),
    'unscheduling keeps the results');

done_testing();
