#include "core/app/growth.h"

namespace spind::app {

bool is_accepted_since(const Count& count, const plan::Registry& registry) {
  const Decision* decision = registry.decision_on(count.relationship);
  return decision != nullptr && decision->decided_at > count.counted_at;
}

std::optional<std::int64_t> baseline_after(const Count& count, const plan::Registry& registry) {
  // A table that is being loaded again has no rows for a while, and its orphans come back.
  if (!count.orphan_rows || (count.total == 0 && count.baseline)) return count.baseline;
  if (is_accepted_since(count, registry) || !count.baseline) return count.orphan_rows;
  return std::min(count.orphan_rows, count.baseline);
}

std::map<Id, Baseline> baselines(Reader& reader, const Where& where) {
  const Oid caller = reader.database().role();
  std::map<Id, std::map<Oid, Count>> newest;
  reader.store().counts().visit(where, [&](Count&& count) {
    if (count.role != caller && reader.access(count.relationship) == Access::kVariesByRole) return;
    if (!reader.may_see(count) || (!count.orphan_rows && !count.baseline)) return;
    Count& known = newest[count.id][count.role];
    if (count.run_id > known.run_id) known = std::move(count);
  });
  std::map<Id, Baseline> all;
  for (auto& [id, by_role] : newest) {
    // Its table may have been swapped since.
    const std::vector<Numbered> now = reader.store().ids().find({"id", id});
    const Count* basis = nullptr;
    for (auto& [role, count] : by_role) {
      if (!now.empty()) count.relationship = now.front().relationship;
      // Another role may have forgiven growth only for itself.
      if (role != caller && by_role.contains(caller) &&
          !is_accepted_since(count, reader.registry())) {
        continue;
      }
      if (basis == nullptr || count.run_id > basis->run_id) basis = &count;
    }
    if (basis == nullptr) continue;
    all[id] = {id, baseline_after(*basis, reader.registry()).value_or(0),
               basis->is_check && !basis->baseline};
  }
  return all;
}

void set_baselines(Host& host, std::span<Count> counts) {
  Reader reader(host);
  for (Count& count : counts) {
    const std::map<Id, Baseline> its = baselines(reader, {"id", count.id});
    count.baseline = its.empty() ? std::nullopt : std::optional(its.begin()->second.orphan_rows);
  }
}

}  // namespace spind::app
