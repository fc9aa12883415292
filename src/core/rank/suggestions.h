// Connects a run to the ranking.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/engine/discovery.h"
#include "core/rank/catalog.h"
#include "core/rank/ranking.h"

namespace spind::rank {

// For the programs that fit and measure the model, which link their own library.  The hook sees the
// ranking's input, and may replace the model.
inline void (*ranking_hook)(const Facts&, std::span<const engine::Dependency> measured,
                            Model&) = nullptr;

class Suggestions {
 public:
  // The schema must outlive this object.  check_interrupts is called often, and may throw.
  Suggestions(const engine::Schema& schema, Catalog catalog, void (*check_interrupts)());

  [[nodiscard]] engine::ParentHints parent_hints() const;

  // Counts candidates that the engine cannot, among them the declared keys that it cannot compare.
  using CountOthers = std::function<std::vector<engine::Dependency>(const Facts&)>;

  // Validates whole-key candidates, and decides.
  void rank(engine::Leader& leader, engine::Discovery& discovery, const CountOthers& count_others);

  // These need rank().
  [[nodiscard]] Facts facts() const {
    return ranker_.value().facts();
  }  // NOLINT(*-optional-access)
  [[nodiscard]] const NamedParents& named_parents() const {
    return named_parents_.value();  // NOLINT(bugprone-unchecked-optional-access)
  }
  [[nodiscard]] const std::vector<Evidence>& evidence() const { return evidence_; }
  [[nodiscard]] double fk_score(const engine::Candidate& sides, const engine::Counts& counts) const;

 private:
  // A dependency into a key.  Its dependent and then its referenced columns lie in sides_.
  struct Scored {
    std::uint32_t start = 0;
    std::uint32_t arity = 0;
    double score = 0;
  };

  [[nodiscard]] auto sides_of(const Scored& scored) const;

  const engine::Schema& schema_;
  Catalog catalog_;
  Model model_ = fitted_model();
  void (*check_interrupts_)();
  engine::Findings findings_;
  std::optional<Ranker> ranker_;
  std::optional<NamedParents> named_parents_;
  std::vector<Evidence> evidence_;
  engine::Columns sides_;
  std::vector<Scored> into_keys_;  // sorted by their sides
};

}  // namespace spind::rank
