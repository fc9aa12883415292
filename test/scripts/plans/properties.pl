# Each case makes two tables, and checks against the server what spind counts, its status, the
# repairs and the plan with their locks, and that the undo script brings everything back.
#
# A case depends only on its number.  A failure prints that, and the SQL that led to it.
use strict;
use warnings;
use Host;
use List::Util qw(any sum0);
use Locks;
use Sample;
use Session;
use Test::More;

my $FIRST = $ENV{PLANS_SEED} // 1;
my $CASES = $ENV{PLANS_CASES} // 120;
my ($db, $writer) = (Session->new, Session->new);
my ($sample, $id, @log, %seen);
my $host = Host->new($db, \@log);

sub expect { $_[0] or die "$_[1]\n" }
sub expect_equal { expect($_[0] eq $_[1], "$_[2] is $_[0], but should be $_[1]") }

sub must
{
    my ($error, @rows) = $host->attempt(@_);
    expect(!$error, $error);
    return @rows;
}

# The lines that only the first list has, as often as it has them more.
sub minus
{
    my %count;
    $count{$_}++ for @{ $_[1] };
    return grep { --$count{$_} < 0 } @{ $_[0] };
}

sub expect_same
{
    my ($before, $after, $what) = @_;
    my @changes = (map({ "- $_" } minus($before, $after)), map({ "+ $_" } minus($after, $before)));
    expect(!@changes, join "\n", "$what:", @changes);
}

sub state { return [ $db->column('SELECT state()') ] }

# Empty if the types allow no key.
sub rejected_rows
{
    my @arguments = (@$sample{qw(child parent)}, $sample->columns('ref'), $sample->key_format);
    return $db->value('SELECT rejected_rows(' . join(', ', map { literal($_) } @arguments) . ')');
}

sub listed_orphans { return sum0 map { $_->{rows} } must(orphans => $id) }

# The call's row for this case's relationship.
sub row_of { return (grep { ($_->{id} // $id) == $id } must(@_))[0] // {} }
sub status { return row_of('suggestions')->{status} // '' }

sub count_of
{
    my $row = row_of(@_);
    return defined $row->{orphan_rows} ? $row->{orphan_rows} + $row->{placeholder_rows} : 'missing';
}

# Stops at the first error, and gives it.  Only in its first run need a step take what it states.
sub run_steps
{
    my ($steps, %how) = @_;
    for my $step (@$steps)
    {
        push @log, $step->{sql};
        my ($error, $faults, $taken) = Locks::run($db, $writer, $step, $how{cancels} && $step == $steps->[-1]);
        @$faults = grep { !/\Anever/ } @$faults if $how{again};
        expect(!@$faults, "the last step states $step->{lock}, but " . join ', and ', @$faults);
        $seen{"lock $_"}++ for @$taken;
        $how{after}->($step) if $how{after} && !$error;
        next unless $error;
        push @log, "-- ERROR: $error";
        $db->rows('RESET lock_timeout');
        return $error;
    }
    return '';
}

# Gives the status, or nothing if the columns cannot be compared.
sub check_counts
{
    my $plain = $db->value('SELECT outcome_of(' . literal("ALTER TABLE $sample->{child} ADD " . $sample->key) . ')');
    my $rejected = rejected_rows();
    my ($dep, $ref) = map { my $side = $_; [ map { $_->{$side} } @{ $sample->{pairs} } ] } qw(dep ref);
    my ($error, $row) = $host->attempt(declare => $sample->{child}, $dep, $sample->{parent}, $ref);
    expect(!$error || $error =~ /cannot be compared/ && $rejected eq '', $error);
    return if $error;
    $id = $row->{id};

    must(discover => $sample->{schema_name});
    my $status = status();
    my %counts = (
        'the run' => count_of('history'),
        'the suggestion' => count_of('suggestions'),
        spind_orphans => listed_orphans(),
        spind_check => count_of('check'),
        spind_recount => count_of(recount => $id));
    expect_equal($counts{$_}, $rejected ne '' ? $rejected : $counts{spind_orphans}, "the count of $_") for sort keys %counts;
    $seen{ $rejected eq '' ? 'types that allow no key' : $rejected ? 'rejected rows' : 'no rejected rows' }++;

    expect($status, 'the declared relationship is not listed');

    # A key would not see the rows of a parent's heirs, so spind advises against it.
    my $wanted =
        $sample->has('not valid') ? 'not_validated'
      : $sample->has('heir of parent') ? 'monitor_only'
      : { valid => 'ready', violated => 'needs_cleanup', refused => 'blocked|monitor_only' }->{$plain};
    expect($status =~ /\A($wanted)\z/, "the status is $status, but the plain constraint is $plain");
    $seen{$status}++;
    return $status;
}

sub rows_in { return [ grep { /\Arow of / && !/\Arow of [^:]*spind_saved_/ } @{ state() } ] }

sub check_repair
{
    my ($strategy) = @_;
    my ($refusal, @steps) = $host->attempt(fix => $id, $strategy);
    expect($refusal =~ /\Astrategy \w+ cannot be used/, $refusal), return if $refusal;
    my ($said) = map { $_->{note} =~ /\A(?:Deletes|Sets|Gives|Inserts)\D*(\d+) row/ } @steps;
    $said //= 0;
    my ($before, $rejected) = (rows_in(), $said ? rejected_rows() : '');
    my $error = run_steps(\@steps);
    # The user's own unique index may forbid the new values.
    expect($error =~ /\Aduplicate key/ && $strategy eq 'correct', "$strategy fails: $error"), return if $error;

    my $after = rows_in();
    my ($gone, $new) = (scalar minus($before, $after), scalar minus($after, $before));
    expect_equal($gone, $strategy eq 'insert_parent' ? 0 : $said, "the number of rows that $strategy changed");
    if ($strategy eq 'insert_parent') { expect($new <= $said, "$new parents were inserted for $said rows") }
    else { expect_equal($new, $strategy eq 'delete' ? 0 : $said, "the number of rows that $strategy wrote") }
    expect_equal(rejected_rows(), $rejected - $said, "after $strategy, the number of rejected rows") if $rejected ne '';
    must(recount => $id) if $host->is_command;
    expect_equal(count_of('suggestions'), listed_orphans(), "after $strategy, the suggestion's count");
    return unless $said;

    $seen{$strategy}++;
    expect_equal(run_steps(\@steps, again => 1), '', "the error of $strategy in a second run");
    expect_same($after, rows_in(), "a second run of $strategy changed rows");
}

sub has_valid_key
{
    return $db->value('SELECT count(*) FROM pg_constraint WHERE contype = \'f\' AND convalidated AND conrelid = '
          . literal($sample->{child}) . '::regclass');
}

sub check_plan
{
    my ($status, $orphans) = (status(), listed_orphans());
    my ($refusal, @steps) = $host->attempt(ddl => $id);
    expect(!$refusal, $refusal);
    if (@steps == 1)
    {
        expect($status eq 'monitor_only' || $sample->has('heir of parent'), "the $status plan has only a query");
        expect_equal($db->value($steps[0]{sql}), row_of(recount => $id)->{orphan_rows}, "the plan's query");
        return;
    }

    $sample->{traits}{retyped} ||= any { $_->{note} =~ /Rewrites the table/ } @steps;

    # The first run may stop after any step, or be cancelled in the middle of a build.
    my @builds = grep { $steps[$_]{sql} =~ /\ACREATE .*CONCURRENTLY/ } 0 .. $#steps;
    my $is_stopped = chance(0.5);
    if ($is_stopped)
    {
        my $cancels = @builds && chance(0.4);
        my $error = run_steps([ @steps[ 0 .. ($cancels ? pick(@builds) : rand $#steps) ] ], cancels => $cancels);
        $seen{ $error =~ /\Acanceling/ ? 'cancelled build' : 'stopped plan' }++;
        push @log, '-- The script is run again.';
    }
    my $error = run_steps(\@steps, again => $is_stopped);
    my $state = state();
    if ($error)
    {
        my $is_in_the_data =
            $error =~ /\Acould not create unique index/ ? $sample->has('no unique index')
          : $error =~ /violates foreign key constraint|OID out of range|\Aplaceholders are left/ ? $orphans && $status ne 'ready'
          : $error =~ /would be lost or altered/ ? ($orphans || $sample->has('composite')) && $status eq 'blocked'
          : 0;
        expect($is_in_the_data, "the $status plan fails: $error");
        $seen{'failed plan'}++;
    }
    else
    {
        expect(has_valid_key(), "the $status plan ends without a valid constraint");
        expect(!(any { /\Ainvalid index/ } @$state), 'the plan leaves an invalid index');
        $seen{"$status plan"}++;
        $seen{'change of type'}++ if any { $_->{note} =~ /Rewrites the table/ } @steps;
        $seen{'placeholders'}++ if any { $_->{note} =~ /the placeholder in/ } @steps;
    }
    expect_equal(run_steps(\@steps, again => 1), $error, "the plan's error in a second run");
    expect_same($state, state(), 'a second run of the plan changed something');
    return !$error;
}

sub check_undo
{
    my ($original) = @_;
    my ($refusal, @steps) = $host->attempt(undo => $id);
    # Before version 18, a key on a partitioned table cannot be set aside while orphans come back.
    return if $refusal =~ /\Acannot undo/ && $sample->{version} < 18 && $sample->has('partitioned partition has key');
    expect(!$refusal, $refusal);
    # The user's own key stays valid once a plan has validated it, unless orphans come back.
    # A change of type keeps a number's value, but not its trailing zeros.
    my $comparable = sub {
        my @lines = @{ $_[0] };
        s/( own_key .*) NOT VALID/$1/s for $sample->has('not valid') ? @lines : ();
        s/(\d)\.0+\b/$1/g for $sample->has('retyped') ? @lines : ();
        return \@lines;
    };
    for my $again (0, 1)
    {
        expect_equal(run_steps(\@steps, again => $again), '', "the undo script's error");
        expect_same($comparable->($original), $comparable->(state()), 'the undo script did not bring everything back');
        last unless @steps;
    }
    $seen{'undo'}++ if @steps;
}

# Every third case tries rare types in plain tables.  The others take the shapes in turn.
sub check_case
{
    my ($number) = @_;
    srand($number * 2654435761 % 2**32);
    my $shape = $number % 3 ? $Sample::SHAPES[ $number % @Sample::SHAPES ] : 'plain';
    $sample = Sample->new($db, \@log, $shape, $shape eq 'plain' ? chance(0.8) : chance(0.2));
    my $status = check_counts() or return;
    $seen{$_}++ for grep { $sample->has($_) } keys %{ $sample->{traits} };

    my $original = state();
    my @actions = $status eq 'ready' || !listed_orphans() ? () : shuffled(qw(correct set_null delete insert_parent));
    splice @actions, pick(0, 2, 4, 4) if @actions;
    splice @actions, chance(0.7) ? @actions : rand @actions, 0, 'plan';
    push @actions, 'plan' if $actions[-1] ne 'plan';
    for (@actions)
    {
        if ($_ ne 'plan') { check_repair($_) }
        elsif (check_plan()) { last }
    }
    check_undo($original);
}

my @failed;
for my $number ($FIRST .. $FIRST + $CASES - 1)
{
    unless (eval { check_case($number); 1 })
    {
        diag "Case $number: $@";
        diag join "\n", "PLANS_SEED=$number PLANS_CASES=1 repeats it:", @log unless @failed;
        push @failed, $number;
    }
    $db->rows("DROP SCHEMA $sample->{schema} CASCADE");
    $host->forget_runs;
}
is("@failed", '', "$CASES cases agree with the server");
note "$_: $seen{$_}" for sort keys %seen;
done_testing;
