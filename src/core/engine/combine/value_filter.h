// SPIND's filter: the values of the columns that are on the dependent side of some candidate.  A
// referenced tuple with any other value cannot match, and need not be sorted.
#pragma once

#include <cstdint>
#include <span>

#include "core/engine/combine/combinations.h"
#include "core/engine/validate/listed.h"

namespace spind::engine {

// The filter holds hash_tokens() of its values under this seed.
std::uint64_t value_filter_seed(const Tuning& tuning);

// Marks the combinations for which the filter pays, and saves a BloomFilter for those, if any.
Extent choose_value_filter(const Level& level, std::span<Combination> combinations,
                           std::span<const AttributePair> pairs);

}  // namespace spind::engine
