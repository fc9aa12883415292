// Reads the arguments of spind_discover.
#pragma once

#include "core/app/arguments.h"
#include "pg/api/call.h"

namespace spind::pg {

app::Arguments arguments_of(const Call& call, bool takes_schema_array);

}  // namespace spind::pg
