// Connects a run to the ranking.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/discovery.h"
#include "pg/catalog/inventory.h"
#include "pg/store/run_store.h"
#include "rank/catalog.h"
#include "rank/ranking.h"

namespace spind::pg {

class Suggestions {
 public:
  // Reads the catalog's evidence.  The tables are locked, and the role is the caller's.  The
  // inventory must outlive this object.
  explicit Suggestions(const Inventory& inventory);

  [[nodiscard]] engine::ParentHints parent_hints() const;

  // Validates whole-key candidates, and decides.
  void rank(engine::Leader& leader, engine::Discovery& discovery);

  [[nodiscard]] double fk_score(const engine::Candidate& sides, const engine::Counts& counts) const;

  // The suggestions that no valid constraint enforces, whatever anyone has decided about them.
  [[nodiscard]] std::uint64_t count_unenforced() const;

  // Writes spind_evidence.
  void store(const StoredRun& run) const;

 private:
  struct Scored {
    engine::Candidate sides;
    double score = 0;
  };

  [[nodiscard]] Datum relid_datum(const engine::Columns& columns) const;
  [[nodiscard]] Datum attnums_datum(const engine::Columns& columns) const;
  [[nodiscard]] std::optional<Datum> condition_datum(const rank::Evidence& row, Oid schema) const;

  const Inventory& inventory_;
  rank::Catalog catalog_;
  std::vector<rank::Evidence> evidence_;
  std::vector<Scored> into_keys_;  // sorted by their sides
};

}  // namespace spind::pg
