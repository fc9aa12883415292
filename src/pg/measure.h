// spind_measure: counts the orphans of known relationships with the engine, and searches nothing.
// Each table is read once, and only the columns that the relationships name.
#pragma once

#include "pg/server.h"

namespace spind::pg {

// Returns no row for a relationship whose columns cannot be read or compared.
void measure(FunctionCallInfo call);

}  // namespace spind::pg
