// Tries plans against the example.
//
// Each row of the example is seated at the joined row that has most of its values, in whichever
// columns.  The seats then show which column each field is.
#pragma once

#include <optional>

#include "core/search/plan.h"
#include "core/search/row_pool.h"

namespace spind::search {

// The answer has no parts that explain nothing, and its score leaves out the joins.  Nothing if no
// part does.
std::optional<Answer> try_plan(const Example& example, Matcher& matcher, RowPool& pool, Plan plan,
                               const std::function<void()>& poll);

}  // namespace spind::search
