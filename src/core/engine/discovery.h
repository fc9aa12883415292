// SPIND's search, from tables that have been cut into chunks to the dependencies among them.
//
// Müller, Seeger and Papenbrock, "SPIND: Scalable Partial Inclusion Dependency Discovery", EDBT
// 2026.  docs/architecture.md says where this engine departs from the paper.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/engine/data.h"
#include "core/engine/findings.h"
#include "core/engine/job.h"
#include "core/engine/lattice/budget.h"
#include "core/engine/lattice/keys.h"
#include "core/engine/lattice/lattice.h"
#include "core/engine/lattice/unary.h"
#include "core/engine/options.h"
#include "core/engine/select/chunk_subsets.h"
#include "core/engine/sort/merge.h"

namespace spind::engine {

// How far the search went.
struct Report {
  std::vector<std::uint64_t> candidates;  // by level
  // No dependency up to this arity is missing.  Empty if none is missing at all.
  std::optional<unsigned> complete_arity;
  // Where `auto` held back: it kept only the likeliest parents,
  bool kept_likeliest = false;
  // did so for the empty columns,
  bool cut_empty_columns = false;
  // searched only into keys from this arity on,
  std::optional<unsigned> narrowed_at;
  // did not search this arity at all,
  std::optional<unsigned> stopped_at;
  // or left the composite keys of this many tables unknown.
  std::uint64_t tables_with_unknown_keys = 0;
};

class Discovery {
 public:
  // `chunks` is indexed by TableId.  `lone_columns` are the columns that stand alone, in order.
  Discovery(Leader& leader, Schema schema, std::vector<Chunks> chunks, Options options,
            std::vector<std::vector<SortedRun>> lone_columns = {});
  Discovery(const Discovery&) = delete;
  Discovery& operator=(const Discovery&) = delete;

  // Call it once, before anything else.  Throws TooManyCandidates.
  void run(const ParentHints& hints);

  [[nodiscard]] const Schema& schema() const { return data_.schema; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Lattice& results() const { return lattice_; }
  [[nodiscard]] const Report& report() const { return report_; }
  [[nodiscard]] std::uint64_t cells() const { return data_.cells; }
  [[nodiscard]] std::uint64_t rows_of(ColumnId id) const {
    return data_.profiles[id].rows + data_.profiles[id].null_rows;
  }

  // Needs Options::for_suggestions.
  [[nodiscard]] Findings findings() const;
  [[nodiscard]] ChunkSubsets subsets() { return {leader_, data_, columns_, keys_, options_}; }

  // Counts further candidates, whose sides may share columns, and returns those that reach the
  // threshold.  At a threshold of zero that is all whose dependent side has a value.  Composite
  // ones are left out unless the run combines columns.
  std::vector<Dependency> measure(std::span<const Candidate> candidates, double threshold);

 private:
  using Joins = std::vector<Lattice::Join>;

  void search_unary(const ParentHints& hints);
  void find_all_keys();
  void find_referenced_keys();
  Joins next_candidates();
  Joins candidates_or_error();
  std::optional<Joins> candidates_within(Budget& budget);
  void visit_candidates(const std::function<bool(Lattice::Join)>& visit);
  void search_level(const Joins& joins);
  void mark_incomplete_from(unsigned arity);
  [[nodiscard]] Dependency dependency_of(const Candidate& candidate, const Counts& counts) const;

  Leader& leader_;
  Options options_;
  Data data_;
  std::vector<MergedAttribute> columns_;
  Keys keys_;
  bool has_composite_keys_ = false;
  // Whether further candidates must reference part of a key.
  bool keys_only_ = false;
  Budget full_budget_;
  Budget key_budget_;
  Lattice lattice_;
  std::vector<UnaryResult> excused_;
  Report report_;
};

}  // namespace spind::engine
