// Reads from the system catalogs what the ranking needs to know of a run's tables.
#pragma once

#include "core/app/reading.h"
#include "core/rank/catalog.h"

namespace spind::app {

// All but the joins, and what users have said.
rank::Catalog facts_for_ranking(Database& database, const Contents& contents);

}  // namespace spind::app
