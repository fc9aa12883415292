#!/usr/bin/env bash
# Exports a schema with odd names, and lets exports/read.js give each format to what reads it.

source "$(dirname "$0")/../../scripts/lib/cluster.sh"

for program in chromium dot node npm; do
  command -v $program >/dev/null || die "$program is not on the PATH"
done
use_throwaway_cluster
cp -r "$checkout/test/scripts/exports" "$scratch/exports"
cd "$scratch/exports"

quietly npm ci --ignore-scripts --no-audit --no-fund
quietly sql -c 'CREATE EXTENSION spind' -f schema.sql
node --test-reporter=tap read.js
