#!/usr/bin/env bash
# Lets report/*.js use reports in headless Chromium, with the extension and without.

source "$(dirname "$0")/../../scripts/lib/cluster.sh"

for program in chromium dot node npm; do
  command -v $program >/dev/null || die "$program is not on the PATH"
done
use_throwaway_cluster
cp -r "$checkout/test/scripts/report" "$scratch/report"
cd "$scratch/report"
export XDG_STATE_HOME=$scratch/report/state

quietly npm ci --ignore-scripts --no-audit --no-fund
quietly sql -c 'CREATE EXTENSION spind' -f "$checkout/scripts/demo/shop.sql" -f schemas.sql
for label in shop decay bin odd; do
  spind report --label "$label" --values -o "$label.html"
done
spind report --label shop -U clerk -o clerk.html

quietly sql -c 'CREATE DATABASE alone' -c '\c alone' -f large.sql -c '\c postgres' \
  -c 'CREATE DATABASE extended TEMPLATE alone' -c '\c extended' -c 'CREATE EXTENSION spind'
node --test-reporter=tap browse.js
