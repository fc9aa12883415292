// Decides or refutes n-ary candidates on large tables before anything is sorted.
//
// The referenced tuples go into a set in memory, and the dependent ones are looked up until the
// misses exceed the allowance for their whole table.  Where codebooks give the tuples few enough
// codes, the set is a bitmap and the count is exact.  Otherwise it is a Bloom filter, whose misses
// are certain but not all: that only refutes, and its mistakes only cost time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "core/engine/combine/combinations.h"
#include "core/engine/combine/packer.h"
#include "core/engine/coverage.h"

namespace spind::engine {

// Whether a Bloom filter is of use.
bool can_screen(const Level& level);

// No less than a candidate's real allowance, which depends on a total not yet known.
std::uint64_t most_allowed(const Level& level, const Columns& dep);

// Sets the verdicts that it can, and leaves the other candidates among the chosen ones.  Those must
// be in order of referenced side.
void screen(const Level& level, std::vector<std::size_t>& chosen, Verdicts& verdicts);

class ScreenJob {
 public:
  static constexpr JobKind kKind = JobKind::kScreen;
  using Shared = TupleRules;
  struct Target {
    Positions columns;
    // For a bitmap.
    Codebooks books;
    // For a Bloom filter.  Where one for all tuples would not fit, only those with none of the
    // skipped bits are used.
    std::uint64_t filter_bytes = 0;
    std::uint64_t skipped_bits = 0;

    static auto members(auto& self) {
      return std::tie(self.columns, self.books, self.filter_bytes, self.skipped_bits);
    }
  };
  struct Test {
    Positions columns;
    std::uint32_t target = 0;
    std::uint32_t candidate = 0;
    std::uint64_t allowed = 0;

    static auto members(auto& self) {
      return std::tie(self.columns, self.target, self.candidate, self.allowed);
    }
  };
  struct Source {
    Chunks table;
    std::vector<Test> tests;

    static auto members(auto& self) { return std::tie(self.table, self.tests); }
  };
  struct Task {
    Chunks ref_table;
    std::vector<Target> targets;
    std::vector<Source> sources;

    static auto members(auto& self) { return std::tie(self.ref_table, self.targets, self.sources); }
  };
  struct Survivor {
    std::uint64_t candidate = 0;
    std::uint64_t misses = 0;
  };
  struct Reply {
    // For each target.  One with a Bloom filter has no count of distinct tuples.
    std::vector<Side> sides;
    std::vector<Survivor> survivors;

    static auto members(auto& self) { return std::tie(self.sides, self.survivors); }
  };

  ScreenJob(Workspace& workspace, const TupleRules& rules)
      : packer_(workspace, rules.null_is_value) {}
  Reply run(const Task& task);

 private:
  std::span<const Word> words_of(const Positions& columns, const Target& target);

  Packer packer_;
  std::vector<Word> slice_;
};

}  // namespace spind::engine
