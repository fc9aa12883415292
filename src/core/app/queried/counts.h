// Counts by query the possible foreign keys that the engine cannot count.
#pragma once

#include <vector>

#include "core/app/reading.h"
#include "core/rank/link.h"

namespace spind::app {

// Those that reach the threshold, and those that a NOT VALID constraint declares.  One that cannot
// be counted is left out, with a notice.
std::vector<engine::Dependency> count_by_query(Host& host, Reading& reading,
                                               const rank::Facts& facts);

}  // namespace spind::app
