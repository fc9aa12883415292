# Asks spind: through SQL where the database has the extension, and else through the command, as a
# role that may only read.  Both give the same rows.
package Host;

use strict;
use warnings;
use File::Temp 'tempdir';
use IPC::Open3;
use JSON::PP;
use Session;

sub array_of { return 'ARRAY[' . join(', ', map { literal($_) } @{ $_[0] }) . ']' }
sub list_of { return join ',', map { identifier($_) } @{ $_[0] } }

# Each call as what follows FROM, and as the command's arguments.
my %CALLS = (
    declare => sub {
        my ($child, $dep, $parent, $ref) = @_;
        sprintf('spind_declare(%s, %s, %s, %s) AS id', literal($child), array_of($dep), literal($parent), array_of($ref)),
          'declare', $child, list_of($dep), $parent, list_of($ref);
    },
    discover => sub { 'spind_discover(' . literal($_[0]) . ", 0.01, search => 'keys')", qw(discover --threshold=0.01 --search=keys), @_ },
    suggestions => sub { 'spind_fk_suggestions', 'suggest' },
    history => sub { 'spind_history', qw(list history) },
    check => sub { 'spind_check()', qw(check --max-orphans=1000) },
    orphans => sub { "spind_orphans(@_)", 'orphans', @_ },
    recount => sub { "spind_recount(@_)", 'recount', @_ },
    ddl => sub { "spind_ddl(@_)", 'ddl', @_ },
    fix => sub { "spind_fix_sql($_[0], '$_[1]')", 'fix', @_ },
    undo => sub { "spind_undo_sql(@_)", 'undo', @_ });

# `log` receives the calls.
sub new
{
    my ($class, $db, $log) = @_;
    my $has_extension = $db->value("SELECT count(*) FROM pg_extension WHERE extname = 'spind'");
    return bless { db => $db, log => $log, folder => $has_extension ? undef : tempdir(CLEANUP => 1) }, $class;
}

sub is_command { return defined $_[0]{folder} }

# Gives the error, if there is one, and the rows.
sub attempt
{
    my ($self, $call, @arguments) = @_;
    my ($from, @words) = $CALLS{$call}->(@arguments);
    push @{ $self->{log} }, $self->is_command ? "-- spind @words" : "SELECT * FROM $from;";
    my ($error, $json) = $self->is_command ? $self->by_command(@words) : $self->by_sql($from);
    return $error, $error ? () : @{ JSON::PP->new->decode($json) };
}

sub by_sql
{
    my ($self, $from) = @_;
    my ($error, $row) = $self->{db}->attempt("SELECT coalesce(json_agg(r), '[]') FROM (SELECT * FROM $from) r");
    return $error, $row->[0];
}

sub by_command
{
    my ($self, @words) = @_;
    my $pid = open3(undef, my $out, undef, 'spind', @words, qw(--quiet --format=json --username=reader),
        "--set=TimeZone=$Session::TIME_ZONE", "--state=$self->{folder}/state");
    my $text = do { local $/; <$out> };
    waitpid $pid, 0;
    return $? ? $text =~ s/\A.*?spind: error: //sr || "status $?" : '', $text =~ s/^spind: .*\n//mgr;
}

# A run would take the next case's tables for these, built again.
sub forget_runs
{
    my ($self) = @_;
    if ($self->is_command) { unlink glob "$self->{folder}/*" }
    else { $self->{db}->rows('DELETE FROM spind_runs') }
}

1;
