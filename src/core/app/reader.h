// What a role may see of the store.  All rules on that are here.
//
// What is known of a relationship needs the right to read both its sides, as a row of pg_stats
// needs that to its column.  Scores, reasons and runners-up depend on everything that a run read,
// so they are only for the role that ran and for those who may read all of it.  That includes the
// statements whose joins it counted.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/app/catalog/loader.h"
#include "core/app/host.h"
#include "core/model/binding.h"
#include "core/plan/registry.h"

namespace spind::app {

// Serves one call, and does not see later changes to the registry or the runs.
class Reader {
 public:
  // With a table, it knows only the relationships that start from there.
  explicit Reader(Host& host, Oid only_from = 0);

  [[nodiscard]] Database& database() const { return database_; }
  [[nodiscard]] Store& store() const { return store_; }

  // Bindings stay valid while tables are added.
  [[nodiscard]] Catalog& catalog() { return catalog_; }
  void load(Oids tables) { add_tables(database_, catalog_, std::move(tables)); }
  // Nothing if it may not be read, or has been dropped.  Its tables must have been loaded.
  std::optional<Binding> bind(const Relationship& relationship);

  Access access(const Relationship& relationship);
  bool may_read(const Relationship& relationship) {
    return access(relationship) <= Access::kVariesByRole;
  }

  // The parents of its decisions get loaded.
  const plan::Registry& registry();

  // The current runs of all roles.  Only one's own may be shown.
  const std::vector<Run>& current_runs();
  bool is_own(const Run& run) { return database_.has_privileges_of(run.role); }
  bool may_see_ranking(const Run& run);

  // The newest first.
  const std::vector<Evidence>& evidence();
  // The newest; null if there is none.
  const Evidence* evidence_for(const Relationship& relationship);
  std::vector<Result> results(const Where& where);
  std::vector<Skipped> skipped();

  // May clear the count's numbers.
  bool may_see(Count& count);
  // For each relationship, the newest that was counted after that run.
  using Tallies = std::map<Relationship, std::pair<RunId, Tally>>;
  Tallies tallies_after(RunId run);

 private:
  const Run* current_run(RunId id);
  bool may_read_all(const Scope& scope);

  Database& database_;
  Store& store_;
  Where from_;
  Catalog catalog_;
  std::optional<plan::Registry> registry_;
  std::optional<std::vector<Run>> current_runs_;
  std::optional<std::vector<Evidence>> evidence_;
  std::map<RunId, bool> open_rankings_;
};

}  // namespace spind::app
