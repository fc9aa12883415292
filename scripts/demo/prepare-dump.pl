#!/usr/bin/perl
# Filters a plain SQL dump so that psql can load it into an empty cluster.
#
# - Statements about the server that the dump came from (roles, grants, tablespaces, locales of
#   databases) are left out.
# - \connect creates its database, and never leaves this cluster.
# - An error stops psql only where rows would be lost, as those would show up as false orphans.
#
# Line numbers stay as they are, so psql's messages point into the original.

use strict;
use warnings;

my $name = qr/"(?:[^"]|"")+"|[\w\x80-\xff]+/;
my $about_the_server = qr/^(?:
    (?:CREATE|ALTER|DROP|COMMENT\s+ON)\s+(?:ROLE|USER|GROUP|DATABASE|TABLESPACE|SUBSCRIPTION
                                           |SYSTEM|POLICY|EVENT\s+TRIGGER|DEFAULT\s+PRIVILEGES)\b
  | ALTER\s[^;,]*\sOWNER\s+TO\s+$name\s*;
  | (?:GRANT|REVOKE)\b
  | SET\s+(?:SESSION\s+AUTHORIZATION|ROLE|default_tablespace|transaction_timeout)\b)/xi;
my $create_table = qr/CREATE\s+(?:UNLOGGED\s+)?TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?/i;
my $may_fail =
  qr/^(?!$create_table)(?:CREATE|ALTER|DROP|SET|SELECT|COMMENT|SECURITY|REFRESH)\b/i;

my $statement;    # the start of the open statement, as far as it has been read
my ($is_left_out, $is_essential);
my $quote_end;    # inside a string, name, comment or function body: the pattern that ends it
my $in_rows;      # between COPY ... FROM stdin and \.

sub fail { print STDERR "line $.: $_[0]\n"; exit 1; }

sub connect_to {
    my ($argument) = @_;
    $argument =~ s/^-reuse-previous=\S+\s+//;
    my ($database) = $argument =~ /dbname='?([^'"]+)/;
    ($database) = $argument =~ /^(?|"([^"]+)"|'([^']+)'|([^\s;]+))/ unless defined $database;
    return print "\n" if !defined $database || $database eq '-';
    $database =~ s/[^\w-]/_/ga;
    print "SELECT 'CREATE DATABASE \"$database\" TEMPLATE template0' WHERE NOT EXISTS (SELECT FROM",
      " pg_catalog.pg_database WHERE datname = '$database') \\gexec \\connect \"$database\"\n";
}

sub meta_command {
    my ($line) = @_;
    return connect_to($1) if $line =~ /^\\c(?:onnect)?\s+(.*)/;
    return print "\n" if $line =~ /^\\(?:un)?restrict\b/;
    print $line;
    $in_rows = 1 if $line =~ /^\\copy\b.*\bfrom\s+stdin\b/i;
}

# Takes the rest of the line, and returns it as psql should see it.
sub begin_statement {
    my ($text) = @_;
    $statement = '';
    $is_left_out = $text =~ $about_the_server;
    $is_essential = !$is_left_out && $text !~ $may_fail;
    return $text if $is_left_out;
    # A dump of single tables does not create their schema.
    print "CREATE SCHEMA IF NOT EXISTS $1; " if $text =~ /^$create_table(?!pg_temp\.)($name)\./;
    $text =~ s/^(CREATE\s+SCHEMA\s+)(?:IF\s+NOT\s+EXISTS\s+)?(?:AUTHORIZATION\s+)?($name)
               (?:\s+AUTHORIZATION\s+$name)?(?=\s*;)/$1IF NOT EXISTS $2/xi;
    return $text;
}

sub emit {
    my ($text) = @_;
    print $is_left_out ? $text =~ tr/\n//cdr : $text;
}

# ON_ERROR_STOP cannot be switched within a line, and added lines would shift the numbers.
sub end_statement {
    emit(';');
    print ' \\if :ERROR \\warn error: stopped here \\quit \\endif \\\\ ' if $is_essential;
    $in_rows = $statement =~ /^COPY\b.*FROM\s*stdin\b/is;
    undef $statement;
    $is_left_out = 0;
}

# Follows psql's quoting rules just far enough to see where statements begin and end.
sub sql_line {
    local ($_) = @_;
    while (length) {
        if (defined $quote_end) {
            return emit($_) unless s/^($quote_end)//s;
            emit($1);
            undef $quote_end;
        }
        elsif (s/^(\s+|--.*)//) { emit($1); }
        elsif (s{^/\*}{}) { emit('/*'); $quote_end = qr{.*?\*/}s; }
        elsif (/^\\/) {
            return meta_command($_) unless defined $statement;
            undef $statement;    # \g and its kin end a statement
            return print;
        }
        elsif (!defined $statement) { $_ = begin_statement($_); }
        elsif (s/^;//) { end_statement(); }
        elsif (s/^(BEGIN\s+ATOMIC)\b//i) { emit($1); $quote_end = qr/(?:.*?;)??\s*END(?=\s*;)/i; }
        elsif (s/^([Ee]')//) { emit($1); $quote_end = qr/(?:[^'\\]++|\\.|'')*+'/s; }
        elsif (s/^(['"]|\$(?:[A-Za-z_]\w*)?\$)//) {
            my $quote = $1;
            emit($quote);
            $quote_end = qr/.*?\Q$quote\E/s;
        }
        else {
            s/^(\w[\w\$]*|[^\w\s'"\$;\\\/-]+|.)//s;
            my $token = $1;
            emit($token);
            $statement .= "$token " if $statement eq '' || $statement =~ /^COPY /i;
        }
    }
}

while (my $line = <STDIN>) {
    $line =~ s/^\xef\xbb\xbf// if $. == 1;
    $line =~ s/\r*\n?\z/\n/;
    if ($in_rows) {
        $in_rows = $line !~ s/^\\\.\s*\z/\\.\n/;
        print $line;
    }
    else {
        fail('this is not text; is the file damaged, or in a format that pg_dump does not write?')
          if $line =~ /\0/;
        fail('a carriage return with no line feed; save the file with Unix or Windows line ends')
          if $. == 1 && $line =~ /\r/;
        sql_line($line);
    }
}
fail('the dump ends inside a table\'s rows or a string; was it cut short?')
  if $in_rows || defined $quote_end;
end_statement() if defined $statement;
