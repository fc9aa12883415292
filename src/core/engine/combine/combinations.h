// Decides a list of n-ary candidates, each by the cheapest exact means.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/engine/attribute.h"
#include "core/engine/combine/tuples.h"
#include "core/engine/data.h"
#include "core/engine/job.h"

namespace spind::engine {

struct Level {
  Leader& leader;
  const Data& data;
  std::span<const MergedAttribute> columns;
  Counting counting;
  // Quickest when those between the same two tables are next to each other.  Deciding them may
  // change the order of their pairs.
  std::span<Candidate> candidates;

  [[nodiscard]] TupleRules tuple_rules() const { return rules_for(counting.nulls); }
};

// For each candidate, its counts if it holds.
using Verdicts = std::vector<std::optional<Counts>>;

Verdicts decide_combinations(const Level& level);

}  // namespace spind::engine
