# shellcheck shell=bash
# The cases in which the command does the work itself, with two connections for the rows.
# shellcheck disable=SC2153,SC2154 # run.sh sets the options, and measure.sh the figures

# Prints a command's seconds and its peak MiB, each followed by a tab.
timed() {
  /usr/bin/time -o "$SPIND_CLUSTER/time" -f '%e %M' "$@" >"$SPIND_CLUSTER/output" &&
    awk '{ printf "%s\t%d\t", $1, $2 / 1024 }' "$SPIND_CLUSTER/time"
}

# run_command WRAPPER... -- OPTION...
run_command() {
  local state=(--state "$SPIND_CLUSTER/bench.state") wrapper=() each options=()
  while [[ $1 != -- ]]; do
    wrapper+=("$1")
    shift
  done
  for each in ${SETTINGS:-}; do options+=(--set "$each"); done
  rm -f "${state[1]}"*
  timed "${wrapper[@]}" spind discover -q "${state[@]}" --jobs 2 "${options[@]}" "${@:2}" public || return
  spind list runs --format=json "${state[@]}" | perl -MJSON::PP -0777 -ne '
    my ($run) = @{ decode_json($_) };
    my $phases = $run->{phase_seconds};
    printf "%d\t%d\t%s\t", $run->{counters}{stored_results}, $run->{temp_bytes} / 2**20,
      join ", ", map { "$_ $phases->{$_}" } grep { $phases->{$_} > 0 } sort keys %$phases'
  grep 'round trips$' "$SPIND_CLUSTER/output" || echo
}

# The streams that the command reads: one for each table, the largest first.
run_discard() {
  sql -c "SELECT format('COPY (SELECT * FROM %I) TO STDOUT (FORMAT binary)', relname) FROM pg_class
          WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' ORDER BY relpages DESC" |
    timed "$checkout/build/discard" 2 && echo no
}

prepare_command() {
  need_packages time
  run_make -s build/discard
}

case_command() {
  prepare_command
  use_tpch
  plan "binary COPY, discarded" run_discard
  plan_spind extension "$unary"
  plan command run_command -- --max-arity 1
  measure
  report "command / discarding" "$seconds / ${medians[0]}" '<=' 1.5
  report "command / extension" "$seconds / ${medians[1]}"
}

case_command_large() {
  local scale peaks=()
  prepare_command
  for scale in "$SCALE" "$(calculate "$SCALE * 10")"; do
    use_tpch "$scale"
    plan "command, scale $scale" run_command -- --max-arity 1
    measure
    peaks+=("$peak_mib")
  done
  report "growth of its memory" "${peaks[1]} / ${peaks[0]}" '<=' 1.5
}

case_command_far() {
  prepare_command
  use_shared_data corpus/netbox
  plan "beside the server" run_command --
  plan "30 ms away" run_command "$checkout/scripts/lib/slow-link.pl" 30 \
    "$SPIND_CLUSTER/.s.PGSQL.$PGPORT" "$PGHOST/.s.PGSQL.$PGPORT" -- --host "$SPIND_CLUSTER"
  measure
  report "seconds" "$seconds" '<=' 10
}
