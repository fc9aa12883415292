// One call of spind_discover, from its arguments to its rows.
#pragma once

#include "pg/server.h"

namespace spind::pg {

void discover(FunctionCallInfo call, bool takes_schema_array);

}  // namespace spind::pg
