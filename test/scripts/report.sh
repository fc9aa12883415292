#!/usr/bin/env bash
# Writes reports, and lets report/browse.js use them in headless Chromium.

source "$(dirname "$0")/../../scripts/lib/cluster.sh"

command -v chromium >/dev/null || die "chromium is not on the PATH"
use_throwaway_cluster
mkdir "$scratch/pages"
cd "$scratch/pages"

quietly sql -c 'CREATE EXTENSION spind' -f "$checkout/scripts/demo/shop.sql" \
  -f "$checkout/test/scripts/report/schemas.sql"
for label in shop decay bin large; do
  spind report --label "$label" -o "$label.html"
done
spind report --label shop -U clerk -o clerk.html
cp "$checkout/test/scripts/report/browse.js" .
echo '<!DOCTYPE html><meta charset=utf-8><pre></pre><script src=browse.js></script>' >browse.html

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --user-data-dir="$scratch/profile"
  --host-resolver-rules='MAP * ~NOTFOUND' --allow-file-access-from-files)
((EUID != 0)) || flags+=(--no-sandbox)
timeout 120 chromium "${flags[@]}" --virtual-time-budget=60000 --dump-dom "file://$PWD/browse.html" \
  >page 2>log || die "chromium failed: $(tail -n 5 log)"

grep -E '^(not )?ok ' page || :
grep -qx 'finished' page || die "the page's tests did not finish"
! grep -q '^not ok ' page
