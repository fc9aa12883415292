// Looks for two rows that agree in a combination of columns, without sorting.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "core/engine/combine/packer.h"
#include "core/engine/combine/sightings.h"
#include "core/engine/combine/tuples.h"

namespace spind::engine {

// Passes once over some chunks, and stops at the first duplicate.
class DuplicatesJob {
 public:
  static constexpr JobKind kKind = JobKind::kDuplicates;
  using Shared = TupleRules;
  struct Task {
    Chunks chunks;
    std::vector<Positions> combinations;
    // Where all tuples would not fit the memory, each task takes those with one remainder.
    std::uint64_t slices = 1;
    std::uint64_t slice = 0;

    static auto members(auto& self) {
      return std::tie(self.chunks, self.combinations, self.slices, self.slice);
    }
  };
  // Of several slices, the last in this order counts.
  enum class Outcome : std::uint32_t { kNoValue, kUnique, kUndecided, kNotUnique };
  struct Finding {
    Outcome outcome = Outcome::kUndecided;
    // The chunks of two rows that agree.
    std::array<std::uint32_t, 2> chunks{};
  };
  using Reply = std::vector<Finding>;

  DuplicatesJob(Workspace& workspace, const TupleRules& rules);
  Reply run(const Task& task);

 private:
  std::span<const Word> slice_of(std::span<const Word> words, const Task& task);

  Packer packer_;
  Packer earlier_packer_;
  Buffer<Sightings::Bucket> buckets_;
  std::vector<Word> slice_;
};

// Runs that job on more and more of each table, since most combinations fail in its first chunk.
// A table with no chunks, or far too many for the memory, is left undecided unless they do.
DuplicatesJob::Reply search_duplicates(Leader& leader, const Data& data,
                                       std::span<const Columns> combinations);

}  // namespace spind::engine
