#!/usr/bin/env bash
# usage: make fit [SHARED=DIRECTORY]
# Fits the ranking to the databases in DIRECTORY/corpus and DIRECTORY/wide-corpus, and to variants of
# them.  Rewrites src/core/rank/fitted_weights.h and bench/accuracy/held_out.tsv.

source "$(dirname "$0")/../scripts/lib/packages.sh"
source "$checkout/bench/accuracy/corpus.sh"

databases=$(list_databases "${SHARED:-$checkout/../shared}")
if [[ ${1:-} != --on-cluster ]]; then
  need_build_packages python3-scipy
  exec "$checkout/scripts/with-cluster.sh" "$0" --on-cluster
fi
python=$(with_libraries python3 -c 'import scipy')
run_make -s build/replay
start_measuring
while IFS= read -r database; do
  say "Recording ${database##*/}"
  run_variants "$database" "$work" "${all_variants[@]}" neglected_rowless </dev/null
done <<<"$databases"
# With several threads, sums would depend on their number.
OMP_NUM_THREADS=1 "$python" -B "$here/fit.py" "$checkout/build/replay" "$work"
