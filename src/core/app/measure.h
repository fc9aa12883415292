// Counts the orphans of known relationships with the engine, and searches nothing.
#pragma once

#include <map>
#include <vector>

#include "core/app/host.h"

namespace spind::app {

// Takes relationships between whole columns, and reads each table once.  Leaves out those whose
// columns it could not read or compare.  It may use the cache of the label, or else of any.
std::map<Relationship, Tally> measure(Host& host, const std::vector<Relationship>& relationships,
                                      const std::optional<std::string>& label);

}  // namespace spind::app
