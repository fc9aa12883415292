#!/usr/bin/env bash
# usage: make bench [OPTION=VALUE...]
#   CASES     the cases to run, such as 'unary tiny'; all by default
#   SCALE     of TPC-H, 1 by default; below 1 it also shrinks the wide schemas
#   RUNS      per measurement, 3 by default; the median counts
#   SETTINGS  for every run of spind, such as 'spind.work_mem=1GB'
#   SHARED    a directory with {paper-data/t2d,paper-data/acnh,corpus/netbox}/data.sql.gz
#   KEEP      a directory in which to keep the cluster and its data for the next time
#   DUCKDB    DuckDB's command, "duckdb" by default
#   PEERS     0 leaves out DuckDB and the plain-SQL query

source "$(dirname "$0")/cases.sh"
source "$checkout/scripts/lib/packages.sh"

(($# == 0)) || usage
: "${SCALE:=1}" "${RUNS:=3}" "${DUCKDB:=duckdb}" "${PEERS:=1}" "${CASES:=${cases[*]%%:*}}"
export LC_ALL=C
[[ $SCALE =~ ^[0-9]*\.?[0-9]+$ && $(calculate "$SCALE >= 0.01") == 1 ]] ||
  die "SCALE must be a number from 0.01 up, not \"$SCALE\""
SCALE=$(calculate "$SCALE")
[[ $RUNS =~ ^[1-9][0-9]*$ ]] || die "RUNS must be a whole number from 1 up, not \"$RUNS\""
[[ -z ${SHARED:-} || -d $SHARED ]] || die "SHARED \"$SHARED\" is not a directory"
declare -A titles
for entry in "${cases[@]}"; do titles[${entry%%:*}]=$entry; done
read -ra chosen <<<"${CASES//,/ }"
for name in "${chosen[@]}"; do
  [[ ${titles[$name]:-} ]] || die "there is no case \"$name\"" "The cases are: ${cases[*]%%:*}"
done

need_build_packages
if [[ -n ${KEEP:-} ]]; then
  use_kept_cluster "$KEEP"
  trap 'cluster_stop "$SPIND_CLUSTER"' EXIT
else
  use_throwaway_cluster
fi
: >"$SPIND_CLUSTER/summary"

echo "$("$PG_CONFIG" --version); $(nproc) cores," \
  "$(sed -n '/^model name/ { s/.*: //p; q }' /proc/cpuinfo); scale $SCALE; median of $RUNS"
status=0
for name in "${chosen[@]}"; do
  printf '\n%s\n' "${titles[$name]}"
  # A case that fails ends only its own subshell.  "||" here would switch off -e inside it.
  set +e
  (
    set -e
    current_case=$name
    "case_${name//-/_}"
  )
  outcome=$?
  set -e
  if ((outcome != 0)); then
    printf '%-12s FAILED\n' "$name" >>"$SPIND_CLUSTER/summary"
    status=1
  fi
done
printf '\nTargets\n'
cat "$SPIND_CLUSTER/summary"
exit $status
