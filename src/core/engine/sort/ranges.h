// Splits the token space into ranges of about equal work.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/engine/sort/merger.h"
#include "core/engine/token.h"

namespace spind::engine {

std::uint64_t records_in(std::span<const MergeInput> inputs);

// Returns at most `wanted` ranges, in ascending order, that together cover every token.  The
// inputs' fences are the sample that the boundaries come from, so skewed tokens still split evenly.
std::vector<TokenRange> split_tokens(Storage& storage, std::span<const MergeInput> inputs,
                                     std::size_t wanted);

}  // namespace spind::engine
