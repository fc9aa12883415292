#!/usr/bin/env bash
# usage: scripts/prove.sh NAME...
# Runs test/t/NAME.pl against the installed spind; make installcheck calls it.
# The tests start servers, so they run in a copy of the sources that the server's user owns.
# Their logs end up in tmp_check/log.

source "$(dirname "$0")/lib/cluster.sh"

(($# > 0)) || usage
server_tests=$(dirname "$("$PG_CONFIG" --pgxs)")/../test
if [[ ! -d $server_tests/perl ]] || ! perl -MIPC::Run -e 1 2>/dev/null; then
  say "TAP tests skipped: they need IPC::Run and a server built with --enable-tap-tests."
  exit
fi
[[ -n ${SPIND_CLUSTER:-} ]] || PATH=$("$PG_CONFIG" --bindir):$PATH

clean_up() {
  trap '' INT TERM HUP
  local pid_file
  while IFS= read -r pid_file; do
    as_server_user pg_ctl stop --silent --mode=immediate --pgdata="${pid_file%/*}" 2>/dev/null || :
  done < <(find "$work" -name postmaster.pid)
  rm -rf "$checkout/tmp_check"
  [[ ! -d $work/tmp_check/log ]] || { mkdir "$checkout/tmp_check" &&
    cp -r "$work/tmp_check/log" "$checkout/tmp_check"; }
  rm -rf "$work"
}
work=$(make_scratch_dir)
trap clean_up EXIT
copy_sources "$work"
mkdir "$work/tmp_check"
# A test that asks where the server is must find the private copy, as only that has spind.
if [[ -n ${SPIND_CLUSTER:-} ]]; then
  mkdir "$work/bin"
  cat >"$work/bin/pg_config" <<'SCRIPT'
#!/bin/sh
case $* in --bindir | --sharedir | --pkglibdir) printf %s "$SPIND_CLUSTER/root" ;; esac
exec "$PG_CONFIG" "$@"
SCRIPT
  chmod +x "$work/bin/pg_config"
  PATH=$work/bin:$PATH
fi
give_to_server_user "$work"

tests=()
for name; do tests+=("test/t/$(basename "$name" .pl).pl"); done
read -ra flags <<<"${PROVE_FLAGS:---jobs=$(nproc)}"
forget_connection_settings
cd "$work"
as_server_user env TMPDIR="$work" PGPORT=65432 PG_REGRESS="$server_tests/regress/pg_regress" \
  TESTDIR="$work" TESTDATADIR="$work/tmp_check" TESTLOGDIR="$work/tmp_check/log" \
  prove -I "$server_tests/perl" -I test/t -I test/t/lib "${flags[@]}" "${tests[@]}"
