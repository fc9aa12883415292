// How much likelier a column's values are if it references a key than if it lies there by chance.
#pragma once

#include <cstdint>

#include "core/engine/model.h"

namespace spind::rank {

// In natural logarithms of likelihood ratios.
struct Surprise {
  // From where the values begin and end, and how many there are.  For whole numbers only.
  double extent = 0;
  // From hitting the parent's values and missing the gaps between them.
  double hits = 0;
  // The distinct values found in the parent; an estimate if there are orphans.
  double matched = 0;
  bool is_uuid = false;
  bool is_ordered = false;
  // They start where a counter would, or where the parent starts.
  bool starts_low = false;
  // They start low and stay in the lowest quarter of the parent.
  bool huddles = false;

  [[nodiscard]] double total() const { return extent + hits; }
};

// violations counts the rows that the parent lacks, and placeholder_rows is part of it.
Surprise surprise_of(const engine::Profile& dep, const engine::Profile& ref, bool is_uuid,
                     std::uint64_t violations, std::uint64_t placeholder_rows);

// The engine counts violating rows, not values, so this is an estimate unless there are none.
double matched_values(const engine::Counts& counts, std::uint64_t placeholder_rows);

// Whether the values are all the whole numbers from the least to the greatest.
bool is_unbroken(const engine::Profile& profile);

// Whether they lack more of those than a counter would, which loses some rows but seldom so many.
bool is_sparse(const engine::Profile& profile);

// Evidence as it enters the odds: in full while it is small, logarithmically beyond.
double damped(double evidence);

}  // namespace spind::rank
