// An attribute is what one side of a candidate names: a column, a combination of columns, or a
// subset of a column.  These are the forms in which one phase hands attributes to the next.
#pragma once

#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "core/engine/files/sorted_run.h"
#include "core/engine/model.h"

namespace spind::engine {

using AttributeId = std::uint32_t;

struct Combination {
  Columns columns;
  // Whether the value filter applies.  Filtered tuples are counted as one value.
  bool is_filtered = false;

  static auto members(auto& self) { return std::tie(self.columns, self.is_filtered); }
};

struct MergedAttribute {
  // Disjoint token ranges, in ascending order.
  std::vector<SortedRun> sorted_runs;
  Profile profile;
  // Where Shards keeps the tokens, if they are not here.  Nothing else looks at this.
  struct Remote {
    std::shared_ptr<const std::uint64_t> batch;
    std::uint32_t index = 0;
  } remote{};

  static auto members(auto& self) { return std::tie(self.sorted_runs, self.profile); }
};

// An attribute that a validation reads.
struct Member {
  AttributeId attribute = 0;
  bool is_dependent = false;
};

// Value sets whose sizes have the same bit width; see validate/value_sets.h.
struct SavedPage {
  std::uint64_t size_class = 0;
  std::uint64_t entries = 0;
  Extent extent;
};

}  // namespace spind::engine
