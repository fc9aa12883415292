// Suggestions for columns that have no values, from their names.
#pragma once

#include <vector>

#include "core/rank/ranking.h"

namespace spind::rank {

// Adds those that are at least medium, for columns that have no suggestion in the evidence yet.
void add_empty_columns(const Facts& facts, const NamedParents& named,
                       std::vector<Evidence>& evidence);

}  // namespace spind::rank
