#!/usr/bin/env bash
# usage: scripts/with-cluster.sh bench/accuracy.sh [--all] [--mistakes] DIRECTORY [NAME...]
# Scores the suggestions for each DIRECTORY/corpus/NAME/data.sql.gz, and those in wide-corpus, against
# the foreign_keys.tsv beside it.  Each is ranked with weights that were fitted without it.
#   --all       every variant of every database, not just those that have a target
#   --mistakes  list the wrong and the missed keys
# Without NAMEs, it fails if a target is missed.

source "$(dirname "$0")/accuracy/corpus.sh"

options=()
is_full=false
while [[ ${1:-} == --* ]]; do
  case $1 in
    --all) is_full=true ;;
    --mistakes) options+=("$1") ;;
    *) usage ;;
  esac
  shift
done
[[ $# -gt 0 && -n ${SPIND_CLUSTER:-} ]] || usage
(($# > 1)) || options+=(--judge)
databases=$(list_databases "$@")

start_measuring
while IFS= read -r database; do
  if $is_full; then
    variants=("${all_variants[@]}")
  elif [[ $database == */wide-corpus/* ]]; then
    variants=(published)
  else
    variants=(published scrambled orphaned keyless rowless)
  fi
  rank_without "${database##*/}"
  run_variants "$database" "$work" "${variants[@]}" </dev/null
done <<<"$databases"
python3 -B "$here/report.py" "${options[@]}" "$work"
