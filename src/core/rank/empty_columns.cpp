#include "core/rank/empty_columns.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/rank/weights.h"

namespace spind::rank {

void add_empty_columns(const Facts& facts, const NamedParents& named,
                       std::vector<Evidence>& evidence) {
  const std::vector<engine::Profile>& profiles = facts.findings.profiles;
  const auto is_empty = [&](ColumnId id) {
    return profiles[id].rows == 0 && !facts.schema.columns[id].stands_alone;
  };
  Columns empty;
  for (ColumnId id = 0; id < profiles.size(); ++id) {
    if (is_empty(id)) empty.push_back(id);
  }
  if (empty.empty()) return;
  std::set<Columns> ranked;
  for (const Evidence& each : evidence) ranked.insert(each.dependency.dep);

  for (const ColumnId id : empty) {
    facts.check_interrupts();
    for (NamedParent& parent : named.of(id)) {
      const auto& [dep, ref] = parent.sides;
      // Where no key is declared, the column must be named as one.  If it has values, they have
      // shown whether it is unique.
      const bool may_be_key =
          facts.schema.tables[facts.table_of(ref[0])].declares_key
              ? parent.is_key
              : (parent.is_key || is_empty(ref[0])) &&
                    (facts.names.is_identifier(ref[0]) ||
                     facts.names.of_table(id, facts.table_of(ref[0])).match >= NameMatch::kRole);
      if (!parent.is_chosen || !may_be_key || parent.probability < weight::kMediumScore ||
          !ranked.insert(dep).second) {
        continue;
      }
      parent.reasons.emplace_back(profiles[id].null_rows == 0
                                      ? "the table is empty, so no value supports it"
                                      : "the column is null in every row, so no value supports it");
      evidence.push_back(
          {{dep, ref, {}, 0}, 1, true, parent.probability, std::move(parent.reasons)});
    }
  }
}

}  // namespace spind::rank
