// Giving a near miss the spelling of its parent, where only one parent fits.
#pragma once

#include <string>

#include "core/plan/repair/change.h"

namespace spind::plan {

// Those that hold text and can be written.
Strings correctable_columns(const Binding& binding);

// On an orphan.  There must be such columns.
std::string is_correctable(const Binding& binding);

// Fills in the statement.
void correct(Change& change);

}  // namespace spind::plan
