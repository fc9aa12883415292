#!/usr/bin/perl
# usage: slow-link.pl MILLISECONDS OWN_SOCKET SERVER_SOCKET COMMAND...
# Runs the command while it relays one Unix socket to another, with that much delay in each round
# trip.  Then prints how often a client spoke after it had heard from the server.
use strict;
use warnings;
use IO::Select;
use IO::Socket::UNIX;
use POSIX 'WNOHANG';
use Time::HiRes 'time';

my ($milliseconds, $own, $server, @command) = @ARGV;
unlink $own;
my $listener = IO::Socket::UNIX->new(Local => $own, Listen => 64) or die "cannot listen on $own: $!\n";
my $child = fork // die "cannot fork: $!\n";
if ($child == 0)
{
    exec @command or die "cannot run $command[0]: $!\n";
}

local $SIG{PIPE} = 'IGNORE';
my $open = IO::Select->new($listener);
my (%peer, %is_client, %has_heard, @on_the_way);
my $round_trips = 0;
until (waitpid($child, WNOHANG) > 0)
{
    my $wait = @on_the_way ? $on_the_way[0]{due} - time : 0.01;
    for my $from ($open->can_read($wait > 0 ? $wait : 0))
    {
        if ($from == $listener)
        {
            my $client = $listener->accept;
            my $backend = IO::Socket::UNIX->new(Peer => $server) or die "cannot reach $server: $!\n";
            @peer{ $client, $backend } = ($backend, $client);
            $is_client{$client} = 1;
            $open->add($client, $backend);
            next;
        }
        sysread $from, my $bytes, 1 << 20;
        $open->remove($from) unless length $bytes;
        $round_trips++ if $is_client{$from} && delete $has_heard{$from};
        push @on_the_way, { due => time + $milliseconds / 2000, to => $peer{$from}, bytes => $bytes };
    }
    while (@on_the_way && $on_the_way[0]{due} <= time)
    {
        my ($to, $bytes) = @{ shift @on_the_way }{qw(to bytes)};
        length $bytes ? print {$to} $bytes : shutdown $to, 1;
        $has_heard{$to} = 1;
    }
}
my $status = $?;
unlink $own;
print "$round_trips round trips\n";
exit($status == 0 ? 0 : 1);
