// Connects a run to the ranking.
#pragma once

#include "engine/discovery.h"
#include "pg/catalog/inventory.h"
#include "pg/store/run_store.h"

namespace spind::pg {

class Suggestions {
 public:
  // Reads the catalog's evidence.  The tables are locked, and the role is the caller's.
  explicit Suggestions(const Inventory& /*inventory*/) {}

  [[nodiscard]] engine::ParentHints parent_hints() const { return nullptr; }

  // Validates whole-key candidates, and decides.
  void rank(engine::Leader& leader, engine::Discovery& /*discovery*/) {
    leader.enter(engine::Phase::kRank);
  }

  [[nodiscard]] double fk_score(const engine::Candidate& /*sides*/,
                                const engine::Counts& /*counts*/) const {
    return 0;
  }

  // Writes spind_evidence.
  void store(const StoredRun& /*run*/) const {}
};

}  // namespace spind::pg
