// Keeps a session open on each node while the calling backend goes on with the run.
//
// Citus runs a command on a node only while its caller waits, so a background worker does the
// waiting.  If the run fails the worker is terminated, and the nodes see their sessions close.
#pragma once

#include <vector>

#include "pg/cluster/remote.h"

extern "C" {
#include "postmaster/bgworker.h"
}

namespace spind::pg {

// Must be joined, unless an error intervenes.
class Keeper {
 public:
  // Starts the commands, as the current role.
  explicit Keeper(const std::vector<Command>& commands);
  // Waits until all have returned.
  void join();

 private:
  dsm_segment* segment_ = nullptr;
  BackgroundWorkerHandle* worker_ = nullptr;
};

}  // namespace spind::pg
