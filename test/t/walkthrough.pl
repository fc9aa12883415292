# Runs the statements of docs/walkthrough.md, and looks for the output that the page shows.
use strict;
use warnings;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $page = slurp_file('docs/walkthrough.md');
my @statements = $page =~ /^```sql\n(.*?)^```$/gms;
my @shown = $page =~ /^```text\n(.*?)^```$/gms;
ok(@statements && @shown, 'the page has statements and output');

my $node = PostgreSQL::Test::Cluster->new('walkthrough');
$node->init;
$node->start;
my ($status, $output, $errors) =
  $node->psql('postgres', join('', "\\pset format aligned\n\\pset tuples_only off\n", @statements));
is($status, 0, 'every statement runs') or diag $errors;

$output =~ s/ +$//gm;
for my $block (@shown)
{
    my $start = index($output, $block);
    ok($start >= 0, 'the output has the block that begins with' . (split /\n/, $block)[0])
      or diag $output;
    $output = substr($output, $start + length $block) if $start >= 0;
}

done_testing();
