# Runs a step, and compares the locks that it states with those in pg_locks.
package Locks;

use strict;
use warnings;
use List::Util qw(any);

# Only these block reads or writes.
my @MODES = ('SHARE', 'SHARE ROW EXCLUSIVE', 'EXCLUSIVE', 'ACCESS EXCLUSIVE');
my %STRENGTH = map { ($MODES[$_] => $_ + 1, join('', map { ucfirst lc } split ' ', "$MODES[$_] lock") => $_ + 1) }
  0 .. $#MODES;

# A concurrent step waits for the writers of its table, so a second session poses as one and looks.
# It then lets the step go on, or cancels it.
sub watch_concurrent
{
    my ($db, $writer, $sql, $tables, $cancels) = @_;
    $writer->rows($_) for 'BEGIN', 'LOCK ' . join(', ', @$tables) . ' IN ROW EXCLUSIVE MODE';
    $db->start($sql);
    my @locks;
    until (@locks || $db->has_finished)
    {
        @locks = $writer->rows(
            "SELECT relation, mode FROM pg_locks WHERE pid = $db->{pid} AND pg_blocking_pids($db->{pid}) <> '{}'");
    }
    my $is_cancelled = $cancels && @locks;
    $writer->rows($is_cancelled ? "SELECT pg_cancel_backend($db->{pid})" : 'COMMIT');
    my ($error) = $db->finish;
    $writer->rows('COMMIT') if $is_cancelled;
    return $error, @locks;
}

# Locks are held to the end of a transaction, so they are noted just before each commit.
sub watch
{
    my ($db, $sql) = @_;
    $sql = "DO \$watch\$ BEGIN\n$sql\nEND \$watch\$" unless $sql =~ /\ADO /;
    $sql =~ s/^( *COMMIT;|END \$\w*\$;?)$/CALL note_locks(); $1/mg;
    return $db->error_of($sql), $db->rows('DELETE FROM seen_locks RETURNING *');
}

sub claims_in
{
    my @claims;
    for (split /, (?=[A-Z ]+ on )/, $_[0] =~ s/ for a moment.*//r)
    {
        my ($mode, $targets) = /\A([A-Z ]+) on (.*)/s or next;
        next if !$STRENGTH{$mode} || $targets eq 'the saved rows';
        push @claims, map { { mode => $mode, on => $_ } } split / and /, $targets;
    }
    return @claims;
}

sub covers
{
    my ($target, $relation) = @_;
    return $relation->{kind} eq $1 if $target =~ /\Athe (index|sequence)/;
    return any { $target eq 'its inheritance children' ? /heir/ : $_ eq $target } @{ $relation->{wholes} };
}

# Gives the step's error, its faults, and the strong locks that it stated and took.
sub run
{
    my ($db, $writer, $step, $cancels) = @_;
    return $db->error_of($step->{sql}), [], [] if $step->{sql} =~ /\A(RE)?SET /;
    my %relations;
    for ($db->rows('SELECT * FROM lockable()'))
    {
        my ($id, $name, $kind, $whole) = @$_;
        @{ $relations{$id} }{qw(name kind)} = ($name, $kind);
        push @{ $relations{$id}{wholes} }, $whole;
    }
    my @tables = map { $_->{kind} eq 'table' ? $_->{name} : () } values %relations;
    my ($error, @locks) =
      $step->{sql} =~ /\A[A-Z ]+ CONCURRENTLY /
      ? watch_concurrent($db, $writer, $step->{sql}, \@tables, $cancels)
      : watch($db, $step->{sql});

    my @claims = claims_in($step->{lock});
    my @faults;
    for (grep { $relations{ $_->[0] } && $STRENGTH{ $_->[1] } } @locks)
    {
        my ($relation, $mode) = ($relations{ $_->[0] }, $_->[1]);
        my @covering = grep { covers($_->{on}, $relation) && $STRENGTH{ $_->{mode} } >= $STRENGTH{$mode} } @claims;
        push @faults, "takes $mode on $relation->{name}" unless @covering;
        $_->{is_taken} ||= $STRENGTH{ $_->{mode} } == $STRENGTH{$mode} for @covering;
    }
    push @faults, map { $_->{is_taken} ? () : "never takes $_->{mode} on $_->{on}" } @claims unless $error;
    return $error, \@faults, [ map { $_->{is_taken} ? $_->{mode} : () } @claims ];
}

1;
