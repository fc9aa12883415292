# A connection through psql, which is how users run the scripts.  It needs only Perl's own modules,
# since some servers ship no test library.
package Session;

use strict;
use warnings;
use Exporter 'import';
use File::Spec;
use IO::Select;
use IPC::Open3;

our @EXPORT = qw(literal identifier);
our $TIME_ZONE = 'America/New_York';

sub literal { return defined $_[0] ? "'" . $_[0] =~ s/'/''/gr . "'" : 'NULL' }
sub identifier { return '"' . $_[0] =~ s/"/""/gr . '"' }

sub new
{
    open my $silence, '>', File::Spec->devnull or die $!;
    open3(my $in, my $out, '>&' . fileno $silence, qw(psql -XqAt -F), "\x1f", '-R', "\x1e");
    my $self = bless { in => $in, out => $out }, shift;
    $self->rows("SET $_")
      for "client_encoding = 'UTF8'", "TimeZone = '$TIME_ZONE'", 'jit = off', "statement_timeout = '2min'";
    $self->{pid} = $self->value('SELECT pg_backend_pid()');
    return $self;
}

sub start { print { $_[0]{in} } $_[1] =~ s/;?\z/;/r, "\n\\echo '\\035' :ERROR :LAST_ERROR_MESSAGE '\\035'\n" }
sub has_finished { return scalar IO::Select->new($_[0]{out})->can_read(0.001) }

# Gives the error, if there is one, and the rows.
sub finish
{
    my ($self) = @_;
    my $text = '';
    until ($text =~ /\x1d.*\x1d\n\z/s)
    {
        sysread $self->{out}, $text, 65536, length $text or die "the connection was lost\n";
    }
    my ($rows, $failed, $error) = $text =~ /\A(.*?)\n?\x1d (\w+) (.*) \x1d\n\z/s;
    return $failed eq 'true' ? $error : '', map { [ split /\x1f/, $_, -1 ] } split /\x1e/, $rows;
}

sub attempt { $_[0]->start($_[1]); return $_[0]->finish }
sub error_of { return ($_[0]->attempt($_[1]))[0] }

sub rows
{
    my ($error, @rows) = $_[0]->attempt($_[1]);
    die "$error, in: $_[1]\n" if $error;
    return @rows;
}

sub column { return map { $_->[0] } $_[0]->rows($_[1]) }
sub value { return ($_[0]->column($_[1]))[0] // '' }

1;
