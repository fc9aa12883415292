// Splits the key space into ranges of about equal work.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/key.h"
#include "engine/options.h"
#include "engine/sort/merger.h"

namespace spind::engine {

// Returns at most `wanted` ranges, in ascending order, that together cover every key.  The runs'
// fences are the sample that the boundaries come from, so skewed keys still split evenly.
std::vector<KeyRange> split_keys(Storage& storage, const Tuning& tuning,
                                 std::span<const MergeInput> inputs, std::size_t wanted);

}  // namespace spind::engine
