// The relationships that a report shows, with their history, changes and decisions.
#pragma once

#include "client/services/service.h"

namespace spind::client {

struct Relationships {
  // The open ones, best first, and then those that are enforced.
  Rows keys;
  // Those that are rejected, or gone since the last run.
  Rows former;
};
Relationships relationships_for(Service& service, const Options& options);

// Whether it is left to decide on, and has a plan.
inline bool is_open(const Row& key) { return key["id"] && key["status"] != "enforced"; }

}  // namespace spind::client
