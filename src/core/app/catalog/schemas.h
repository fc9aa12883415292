// Finds the schemas that a user named.
#pragma once

#include <vector>

#include "core/app/database.h"

namespace spind::app {

// Fails for one that does not exist, with a hint on what may have been meant.
std::vector<Oid> find_schemas(Database& database, const Strings& names);

// Replaces each pattern by the schemas that it matches, if there are any.  In a pattern, * or %
// stands for any text.  A schema's own name is no pattern.
Strings expand_patterns(Database& database, const Strings& names);

}  // namespace spind::app
