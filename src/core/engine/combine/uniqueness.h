// Finds out which combinations of columns are unique.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "core/engine/combine/packer.h"
#include "core/engine/combine/tuple_set.h"
#include "core/engine/combine/tuples.h"

namespace spind::engine {

// A combination is unique if some row has no null in it and no two such rows agree.  Those of one
// table should be next to each other.
std::vector<bool> find_unique(Leader& leader, const Data& data,
                              std::span<const Columns> combinations);

// Looks for duplicates in some chunks, without sorting them.  One chunk fits a hash set.  Several
// go through a Bloom filter, which makes suspects of all that repeat and of a few others.  A second
// pass then compares the suspects alone.
class DuplicatesJob {
 public:
  static constexpr JobKind kKind = JobKind::kDuplicates;
  using Shared = TupleRules;
  struct Task {
    Chunks chunks;
    std::vector<Positions> combinations;

    static auto members(auto& self) { return std::tie(self.chunks, self.combinations); }
  };
  // kNotUnique means that two rows agree, and kNoValue that every row has a null.
  enum class Outcome : std::uint8_t { kUnique, kNotUnique, kNoValue, kUndecided };
  using Reply = std::vector<Outcome>;

  DuplicatesJob(Workspace& workspace, const TupleRules& rules);
  Reply run(const Task& task);

 private:
  Outcome judge(std::span<const Token> tuples);
  std::vector<BloomFilter> find_suspects(const Task& task, std::uint64_t rows, Reply& outcomes);

  TupleBuilder tuples_;
  Packer packer_;
  TupleSet seen_;
};

// Runs that job on more and more of each table, since most combinations fail in its first chunk.
// A table with no chunks, or too many for the memory, is left undecided unless they do.
DuplicatesJob::Reply search_duplicates(Leader& leader, const Data& data,
                                       std::span<const Columns> combinations);

}  // namespace spind::engine
