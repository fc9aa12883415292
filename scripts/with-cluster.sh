#!/usr/bin/env bash
# usage: scripts/with-cluster.sh COMMAND [ARGUMENT...]
# Runs a command against a throwaway cluster that has this checkout's spind installed.
# If scripts/cluster.sh has set SPIND_CLUSTER for this server, it reinstalls there and uses that.

source "$(dirname "$0")/lib/cluster.sh"

(($# > 0)) || usage
if [[ -n ${SPIND_CLUSTER:-} && -d $SPIND_CLUSTER/root$("$PG_CONFIG" --bindir) ]]; then
  use_kept_cluster "$SPIND_CLUSTER"
else
  use_throwaway_cluster
fi
"$@"
