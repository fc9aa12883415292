# shellcheck shell=bash
# Measures a run on a Citus coordinator and two workers, which share this machine.

source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/citus.sh"

# The CPU seconds of each server's finished sessions and workers, in the order of $citus_servers.
citus_cpu() {
  local server
  sleep 0.5 # for the last of them to exit
  for server in "${citus_servers[@]}"; do
    awk -v hz="$(getconf CLK_TCK)" '{ printf "%f ", ($16 + $17) / hz }' \
      "/proc/$(head -n 1 "$(citus_dir "$server")/postmaster.pid")/stat"
  done
}

discovered_rows() {
  PGOPTIONS='-c client_min_messages=warning -c spind.max_workers=0' \
    sql -c "SELECT * FROM spind.spind_discover('public', $1)"
}

# measure_on_citus LABEL ARGUMENTS: one process on each server.  The current database is the model.
measure_on_citus() {
  local alone distributed before after cpu=() i seconds shuffled received node_temp steps
  citus_copy public "CASE WHEN rows < 20000 * $SCALE THEN 'reference' ELSE 'distributed' END"
  alone=$(discovered_rows "$2")
  read -ra before <<<"$(citus_cpu)"
  distributed=$(on_citus coordinator discovered_rows "$2")
  read -ra after <<<"$(citus_cpu)"
  [[ $alone == "$distributed" ]] || die "Citus and one server give different rows"

  for i in 0 1 2; do cpu+=("$(calculate "${after[i]} - ${before[i]}")"); done
  IFS='|' read -r seconds shuffled received node_temp steps < <(on_citus coordinator sql -c "
    SELECT extract(epoch FROM finished_at - started_at),
           (counters->'shuffled_bytes')::int8 / 2 ^ 20, (counters->'coordinator_bytes')::int8 / 2 ^ 20,
           (counters->'node_temp_bytes')::int8 / 2 ^ 20, counters->'node_steps' FROM spind.spind_runs")
  printf '  %-40s %9.3f s  the same %s results as on one server, in %s steps\n' \
    "$1" "$seconds" "$(wc -l <<<"$alone")" "$steps"
  printf '      CPU seconds: coordinator %.2f, workers %.2f and %.2f\n' "${cpu[@]}"
  printf '      MiB: tables %s, shuffled %.0f, to the coordinator %.2f, files on a worker %.0f\n' \
    "$(table_mib)" "$shuffled" "$received" "$node_temp"
  report "$1, shuffled / tables" "$shuffled / $(table_mib)" '<=' 0.5
  report "$1, coordinator / all CPU" "${cpu[0]} / (${cpu[0]} + ${cpu[1]} + ${cpu[2]})" '<=' 0.1
  report "$1, busiest worker / mean" \
    "2 * (${cpu[1]} > ${cpu[2]} ? ${cpu[1]} : ${cpu[2]}) / (${cpu[1]} + ${cpu[2]})" '<=' 1.2
}
