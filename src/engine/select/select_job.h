// From chunks to the runs of a column's subsets.  From there on a subset is treated as any column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "engine/data.h"
#include "engine/job.h"
#include "engine/sort/merge.h"
#include "engine/subsets.h"

namespace spind::engine {

// Sorts and merges one attribute for each selection of each split.
std::vector<MergedAttribute> sort_subsets(Leader& leader, const Data& data,
                                          std::span<const Split> splits,
                                          const std::vector<Key>& placeholders);

class SelectJob {
 public:
  static constexpr JobKind kKind = JobKind::kSelect;
  struct Shared {};
  struct Task {
    Chunks chunks;
    std::uint16_t column = 0;
    std::uint16_t selector = 0;
    std::vector<Key> values;
    bool is_inverted = false;

    static auto members(auto& self) {
      return std::tie(self.chunks, self.column, self.selector, self.values, self.is_inverted);
    }
  };
  using Reply = std::vector<std::vector<Run>>;  // by value

  SelectJob(Workspace& workspace, Shared shared);
  Reply run(const Task& task);

 private:
  void assign_codes(const Task& task);
  void spill(std::vector<Key>& rows, std::vector<Run>& runs);

  Process& process_;
  std::size_t most_held_;
  RunWriter writer_;
  Dictionary dictionary_{false};
  ChunkColumn column_;
  ChunkColumn selector_;
  // For each code of the selector, the subset that takes its rows.
  std::vector<std::size_t> subset_of_;
};

}  // namespace spind::engine
