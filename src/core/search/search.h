// Finds joins of tables that yield an example.
#pragma once

#include <cstddef>
#include <vector>

#include "core/search/row_pool.h"
#include "core/search/shortlist.h"

namespace spind::search {

// Tries the most promising plans, and mends those that fall short.  Returns the best for each
// choice of tables, in order, with scores from 0 to 1.
std::vector<Answer> find_answers(const Example& example, Shortlist& shortlist, Tables& tables,
                                 std::size_t k);

}  // namespace spind::search
