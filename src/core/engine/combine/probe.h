// Decides n-ary candidates between small tables, in memory.  Wide schemas have
// millions of such candidates, and sorting their few rows would cost more than testing them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "core/engine/combine/combinations.h"
#include "core/engine/combine/tuple_set.h"
#include "core/engine/combine/tuples.h"
#include "core/engine/coverage.h"

namespace spind::engine {

// Whether both tables are at hand, and their tuples fit the memory.
bool can_probe(const Level& level, const Candidate& candidate);

// Sets the verdicts of the chosen candidates.
void probe(const Level& level, std::span<const std::size_t> chosen, Verdicts& verdicts);

class ProbeJob {
 public:
  static constexpr JobKind kKind = JobKind::kProbe;
  using Shared = Counting;
  struct Test {
    Positions dep;
    Positions ref;

    static auto members(auto& self) { return std::tie(self.dep, self.ref); }
  };
  struct Task {
    Chunks dep_table;
    Chunks ref_table;
    std::vector<Test> tests;

    static auto members(auto& self) { return std::tie(self.dep_table, self.ref_table, self.tests); }
  };
  using Reply = Verdicts;

  ProbeJob(Workspace& workspace, const Counting& counting);
  Reply run(const Task& task);

 private:
  Side fill(const Chunks& table, const Positions& columns);
  std::optional<Counts> decide(const Chunks& table, const Positions& columns, const Side& ref);

  Counting counting_;
  TupleBuilder tuples_;
  TupleSet ref_set_;
  // The dependent tuples so far: those that it has, by their number, and the others.
  std::vector<bool> is_met_;
  TupleSet missed_;
};

}  // namespace spind::engine
