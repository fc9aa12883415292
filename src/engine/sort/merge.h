// The merge phase: from a run for each chunk to one sorted list of keys for each attribute.
//
// An attribute is what one side of a candidate names: a column, or a combination of columns.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "engine/job.h"
#include "engine/model.h"
#include "engine/sort/chunk.h"
#include "engine/sort/merger.h"

namespace spind::engine {

struct ChunkedAttribute {
  const Chunks* chunks = nullptr;
  std::uint32_t column = 0;
};

struct MergedAttribute {
  // Disjoint key ranges, in ascending order.
  std::vector<Run> runs;
  Profile profile;
};

// Merges in as many passes as the fan-in requires.  The last is split by key range, and profiles
// the attributes.
std::vector<MergedAttribute> merge_attributes(Leader& leader,
                                              std::span<const ChunkedAttribute> attributes,
                                              const std::vector<Key>& placeholders);

class MergeJob {
 public:
  static constexpr JobKind kKind = JobKind::kMerge;
  using Shared = std::vector<Key>;  // the placeholders
  struct Task {
    std::vector<MergeInput> inputs;
    KeyRange range;

    static auto members(auto& self) { return std::tie(self.inputs, self.range); }
  };
  struct Reply {
    Run run;
    Profile profile;
  };

  MergeJob(Workspace& workspace, Shared placeholders);
  Reply run(const Task& task);

 private:
  void add_up(const Window& window);

  Shared placeholders_;
  Merger merger_;
  RunWriter writer_;
  std::vector<Key> keys_;
  std::vector<std::uint64_t> counts_;
};

}  // namespace spind::engine
