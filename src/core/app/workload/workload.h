// Gathers the joins that the database's views, functions and statements make between a run's
// tables.
#pragma once

#include <vector>

#include "core/app/host.h"

namespace spind::app::workload {

struct Gathered {
  std::vector<rank::Join> joins;
  // The roles whose statements count.  What follows from those is not for everyone.
  std::vector<Oid> authors;
};

// Runs none of the code, and locks no table.  What cannot be read is passed over in silence.
Gathered gather_joins(Database& database, Scan& scan, const Contents& contents);

}  // namespace spind::app::workload
