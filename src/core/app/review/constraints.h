// Valid constraints that are not what they seem.
#pragma once

#include "core/app/review/docket.h"

namespace spind::app {

// Finds those that rows break, and those that point at the wrong table.
void review_constraints(Docket& docket);

}  // namespace spind::app
