// The columns that look like references, and have no suggestion.
#pragma once

#include "core/app/review/docket.h"

namespace spind::app {

std::vector<Unresolved> unresolved_columns(Docket& docket, bool is_nested);

}  // namespace spind::app
