// Finds the schemas that a user named.
#pragma once

#include <vector>

#include "core/app/database.h"

namespace spind::app {

// Fails for one that does not exist, with a hint on what may have been meant.
std::vector<Oid> find_schemas(Database& database, const Strings& names);

}  // namespace spind::app
