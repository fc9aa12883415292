// Which columns a row with no parent can have set to null.
#pragma once

#include "core/plan/sql/values.h"

namespace spind::plan {

// None if that cannot be done.  A NOT NULL that could be dropped is no obstacle.
Strings columns_to_null(const Binding& binding);

// A unique index that stops checking a row once that is done; null if there is none.
const Index* lapsing_unique_index(const Binding& binding);

}  // namespace spind::plan
