// The decisions that count for the caller, as the ranking learns from them.
#pragma once

#include <vector>

#include "core/app/host.h"

namespace spind::app {

// Leaves out those with a condition or a subpath, and those on columns that were not read.
std::vector<rank::Lesson> lessons_of(Host& host, const Contents& contents);

}  // namespace spind::app
