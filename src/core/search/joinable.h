// The likeliest places to join some columns to.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/search/index.h"

namespace spind::search {

struct Joinable {
  TableId table = kNoTable;
  Attnums attnums;        // paired with the query's columns
  double confidence = 0;  // as a link's
  // For several columns, that of the worst, which the combination's cannot exceed by much.
  double containment = 0;
  std::optional<std::size_t> known{};  // a position among the known joins
};

// Known joins have been judged other than by sketches, and their containment is a lower bound.  The
// others' confidence is a guess times the share of values in common.  Ties go to the known, in
// their order, and then to smaller columns.
std::vector<Joinable> find_joinable(Index& index, std::span<const Column> query,
                                    std::span<const Joinable> known, std::size_t k);

}  // namespace spind::search
