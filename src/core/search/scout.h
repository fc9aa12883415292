// Reads the rows that may hold an example under some plan.
//
// It starts at the table that sketches can tell most about, and follows the routes from there to
// the first table, and then to all.
#pragma once

#include "core/search/plan.h"
#include "core/search/row_pool.h"

namespace spind::search {

// Returns those of the first part.  The others are left in the pool.
RowPool::Rows scout(const Plan& plan, Matcher& matcher, RowPool& pool);

}  // namespace spind::search
