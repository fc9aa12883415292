// The merge phase: from a sorted run for each chunk to one ascending list for each attribute.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "core/engine/attribute.h"
#include "core/engine/job.h"
#include "core/engine/sort/chunk.h"
#include "core/engine/sort/merger.h"

namespace spind::engine {

// The sorted runs that an attribute still has.  A column's are left in its chunks until they are
// needed, since a large table has many.
class Backlog {
 public:
  Backlog(const Chunks& chunks, std::size_t column) : chunks_(&chunks), column_(column) {}
  explicit Backlog(std::vector<SortedRun> sorted_runs) : sorted_runs_(std::move(sorted_runs)) {}

  [[nodiscard]] std::size_t size() const {
    return chunks_ != nullptr ? chunks_->size() : sorted_runs_.size();
  }
  std::vector<MergeInput> inputs(Storage& storage, std::size_t first, std::size_t end) const;

 private:
  const Chunks* chunks_ = nullptr;
  std::size_t column_ = 0;
  std::vector<SortedRun> sorted_runs_;
};

// One for each column of each table.  `chunks` is indexed by TableId.
std::vector<Backlog> column_backlogs(const Schema& schema, const std::vector<Chunks>& chunks);

// Merges in as many passes as the fan-in requires.  The last is split by token range, and profiles
// the attributes.  With `in_own_files`, no file holds the tokens of two.
std::vector<MergedAttribute> merge_attributes(Leader& leader, std::vector<Backlog> backlogs,
                                              const std::vector<Token>& placeholders,
                                              bool in_own_files = false);

class MergeJob {
 public:
  static constexpr JobKind kKind = JobKind::kMerge;
  struct Shared {
    std::vector<Token> placeholders;
    bool in_own_files = false;

    static auto members(auto& self) { return std::tie(self.placeholders, self.in_own_files); }
  };
  struct Task {
    std::vector<MergeInput> inputs;
    TokenRange range;

    static auto members(auto& self) { return std::tie(self.inputs, self.range); }
  };
  struct Reply {
    SortedRun sorted_run;
    Profile profile;
  };

  MergeJob(Workspace& workspace, Shared shared);
  Reply run(const Task& task);

 private:
  void add_up(const Window& window);

  Shared shared_;
  Merger merger_;
  Spool own_spool_;
  SortedRunWriter writer_;
  Buffer<Token> tokens_;
  Buffer<std::uint64_t> counts_;
};

}  // namespace spind::engine
