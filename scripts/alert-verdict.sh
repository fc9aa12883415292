#!/usr/bin/env bash
# usage: scripts/alert-verdict.sh FILE [HOURS]
# Prints "firing" or "quiet": what Prometheus makes of the rule in docs/nightly.md, if it scrapes
# this output of "spind metrics" now, or some hours from now.  Fails if promtool faults either.

source "$(dirname "$0")/lib/packages.sh"

[[ $# == [12] && -f $1 && ${2:-0} =~ ^[0-9]+$ ]] || usage
need_promtool
work=$(make_scratch_dir)
trap 'rm -rf "$work"' EXIT

quietly "$promtool" check metrics <"$1"
# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^groups:$/,/^```$/{/^```$/!p}' "$checkout/docs/nightly.md" >"$work/rules.yml"
[[ -s $work/rules.yml ]] || die "docs/nightly.md has no rule"

# A test's clock starts in 1970, so timestamps move back until its first hour ends at the scrape.
series=$(perl -sne '
  my ($series, $value) = /^(\w+\{.*\}) (\d+)$/ or next;
  $value -= time + ($hours - 1) * 3600 if $series =~ /^\w+_timestamp_seconds/;
  printf "{series: \x27%s\x27, values: %d+0x60},\n", $series =~ s/\x27/\x27\x27/gr, $value' \
  -- -hours="${2:-0}" <"$1")

# fires 0|1
fires() {
  cat >"$work/test.yml" <<YAML
{rule_files: [rules.yml], tests: [{interval: 1m, input_series: [$series], promql_expr_test: [
  {expr: 'max(ALERTS{alertstate="firing"}) or vector(0)', eval_time: 1h, exp_samples: [{value: $1}]}]}]}
YAML
  quietly "$promtool" test rules "$work/test.yml"
}

if fires 0 2>/dev/null; then
  echo quiet
else
  fires 1
  echo firing
fi
