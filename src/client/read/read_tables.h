// The read phase: every table once, on several connections under one snapshot, into chunks.
#pragma once

#include "client/host/remote_database.h"
#include "client/host/threads.h"
#include "core/app/scan/harvest.h"

namespace spind::client {

// The snapshot ends with it, so that the server can vacuum while the engine works.
app::Contents read_tables(RemoteDatabase& database, Threads& threads, engine::Leader& leader,
                          const app::Request& request);

}  // namespace spind::client
