// What has to read a relationship's tables now: counts and orphans.
#pragma once

#include <string>
#include <vector>

#include "core/app/reader.h"

namespace spind::app {

// Throws if that would run another role's code.
std::vector<Strings> read(Database& database, const Binding& binding, const std::string& query);

// The counts that a run would store now.
Tally recount(Database& database, const Binding& binding);

}  // namespace spind::app
