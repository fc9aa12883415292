// Chooses the possible foreign keys that are worth a query each.
#pragma once

#include <vector>

#include "core/app/queried/pairs.h"
#include "core/engine/discovery.h"

namespace spind::app {

// Each has one of the pairs, and is not among the findings.  They fit fixed budgets.
std::vector<engine::Candidate> queried_candidates(const rank::Facts& facts,
                                                  const QueriedPairs& pairs,
                                                  const engine::Discovery& discovery);

}  // namespace spind::app
