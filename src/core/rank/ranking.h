// From dependencies and catalog facts to scored foreign keys.  docs/ranking.md has the model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/engine/findings.h"
#include "core/engine/model.h"
#include "core/engine/subsets.h"
#include "core/model/relationship.h"
#include "core/rank/catalog.h"
#include "core/rank/keys.h"
#include "core/rank/model.h"
#include "core/rank/named_parents.h"
#include "core/rank/names.h"
#include "core/rank/whole_keys.h"

namespace spind::rank {

using model::ConditionKind;

struct Condition {
  ColumnId column = 0;
  ConditionKind kind = ConditionKind::kSelects;
  std::string value;
};

// One of the likeliest parents of a set of columns.
struct Evidence {
  engine::Dependency dependency;
  int place = 1;
  bool is_suggested = false;
  double score = 0;
  std::vector<std::string> reasons;
  // The counts are then of the rows that meet it.
  std::optional<Condition> condition{};
  // The violations in the rows that a soft delete's condition leaves out.
  std::optional<std::uint64_t> deleted_violations{};
  // Of the rows that meet the condition.
  std::uint64_t null_rows = 0;
};

struct Ranking {
  // In the order of the dependent columns, then by place.
  std::vector<Evidence> evidence;
  // The score of each of findings.into_keys.
  std::vector<double> scores;
};

// The result depends on the set of dependencies, not on their order.
class Ranker {
 public:
  // The arguments must outlive this object.  check_interrupts is called often, and may throw.
  Ranker(
      const engine::Schema& schema, const Catalog& catalog, const engine::Findings& findings,
      void (*check_interrupts)() = [] {});

  [[nodiscard]] Facts facts() const {
    return {schema_, catalog_, findings_, names_, keys_, check_interrupts_};
  }

  // The declared foreign keys that the findings lack.  Measure them whatever their coverage.
  [[nodiscard]] std::vector<engine::Candidate> declared_candidates() const;
  // Measure these, and keep those that reach the threshold.
  [[nodiscard]] std::vector<engine::Candidate> whole_key_candidates(
      const WholeKeyBudget& budget) const;

  // measured holds the counts for both kinds of candidate.  Without subsets, no condition is found.
  // Without named parents, empty columns get no suggestion.
  [[nodiscard]] Ranking rank(std::span<const engine::Dependency> measured,
                             engine::Subsets* subsets = nullptr,
                             const NamedParents* named = nullptr,
                             const Model& model = fitted_model()) const;

 private:
  const engine::Schema& schema_;
  const Catalog& catalog_;
  const engine::Findings& findings_;
  Names names_;
  Keys keys_;
  void (*check_interrupts_)();
};

// The score of a dependency that does not lead into a key: always below that of a suggestion.
double score_without_key(const engine::Counts& counts);

}  // namespace spind::rank
