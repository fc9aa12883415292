// What holds for the whole database, and the spind.* settings.  A server without the extension
// keeps those as text for whoever sets them, so they are set in the same ways.
#pragma once

#include <cstdint>

#include "client/connection.h"
#include "core/app/settings.h"
#include "core/model/catalog.h"

namespace spind::client {

struct ServerFacts {
  // In one round trip.  Fails for a setting that is unknown or has a bad value.
  explicit ServerFacts(Connection& connection);

  model::Server server;
  app::Settings settings;
  // The threads, and connections, that a run may have beside its first.
  int workers = 0;
  // The values that the user has for those of app::kFixedPrinting.
  Strings printing;
  model::Oid role = 0;
  bool is_standby = false;
  std::uint64_t block_bytes = 0;
  std::uint64_t shared_buffers = 0;  // in blocks
};

}  // namespace spind::client
