// Finds out which combinations of columns are unique.
#pragma once

#include <span>
#include <vector>

#include "core/engine/data.h"
#include "core/engine/job.h"

namespace spind::engine {

// A combination is unique if some row has no null in it and no two such rows agree.  Those of one
// table should be next to each other.
std::vector<bool> find_unique(Leader& leader, const Data& data,
                              std::span<const Columns> combinations);

}  // namespace spind::engine
