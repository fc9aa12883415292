// Composite foreign keys that the search by levels cannot find: those that share a column with
// their parent's key, and those that hold although one of their columns alone does not.  Also
// whatever a join speaks for, if that search may have missed it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/rank/link.h"

namespace spind::rank {

struct WholeKeyBudget {
  std::size_t max_arity = 0;
  std::size_t candidates = 0;
  std::uint64_t tuples = 0;  // rows of all the distinct sides together
  // Whether the search by levels tried everything up to max_arity that leads into a key.
  bool levels_were_complete = true;
};

// The likeliest first.  None is among findings.into_keys.
std::vector<engine::Candidate> whole_key_candidates(const Facts& facts,
                                                    const WholeKeyBudget& budget);

// The pairs in the order of the dependent table, as the engine reports them.
engine::Candidate in_table_order(const Columns& dep, const Columns& ref);

}  // namespace spind::rank
