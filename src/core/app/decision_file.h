// Decisions as a file that a team keeps: by name, one JSON object in each line, in a fixed order.
#pragma once

#include <functional>

#include "core/app/reader.h"

namespace spind::app {

// Those that count for the caller, and that pass the test.
std::string decision_file(Reader& reader, const std::function<bool(const Binding&)>& is_wanted);

}  // namespace spind::app
