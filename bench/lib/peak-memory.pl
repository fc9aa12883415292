#!/usr/bin/perl
# usage: peak-memory.pl POSTMASTER_PID COMMAND...
# Runs the command and then prints "Peak: N", the most private memory in MiB (RssAnon) that the
# server's client backends and parallel workers held together.  Samples every 20 ms.

use strict;
use warnings;
use POSIX qw(WNOHANG);
use Time::HiRes qw(sleep);

my ($postmaster, @command) = @ARGV;

sub slurp {
    open my $file, '<', $_[0] or return '';
    local $/;
    return <$file> // '';
}

my %is_child;

sub private_kilobytes {
    my $sum = 0;
    opendir my $processes, '/proc' or die "cannot list /proc: $!\n";
    for my $pid (grep { /^\d+$/ } readdir $processes) {
        $is_child{$pid} //= slurp("/proc/$pid/status") =~ /^PPid:\s+$postmaster$/m;
        next unless $is_child{$pid} && slurp("/proc/$pid/cmdline") =~ /\[local\]|parallel worker/;
        $sum += $1 if slurp("/proc/$pid/status") =~ /^RssAnon:\s+(\d+)/m;
    }
    return $sum;
}

my $child = fork // die "cannot fork: $!\n";
exec @command or die "cannot run $command[0]: $!\n" if $child == 0;

my $peak = 0;
until (waitpid($child, WNOHANG)) {
    my $now = private_kilobytes();
    $peak = $now if $now > $peak;
    sleep 0.02;
}
printf "Peak: %.0f\n", $peak / 1024;
exit($? == 0 ? 0 : 1);
