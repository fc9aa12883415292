#include "core/app/growth.h"

namespace spind::app {

std::optional<std::int64_t> baseline_after(const Count& count, const plan::Registry& registry) {
  // A table that is being loaded again has no rows for a while, and its orphans come back.
  if (!count.orphan_rows || (count.total == 0 && count.baseline)) return count.baseline;
  const Decision* decision = registry.decision_on(count.relationship);
  const bool is_accepted = decision != nullptr && decision->decided_at > count.counted_at;
  if (is_accepted || !count.baseline) return count.orphan_rows;
  return std::min(count.orphan_rows, count.baseline);
}

std::map<Id, Baseline> baselines(Reader& reader, const Where& where) {
  std::map<Id, Count> newest;
  reader.store().counts().visit(where, [&](Count&& count) {
    const bool is_comparable = count.role == reader.database().role() ||
                               reader.access(count.relationship) != Access::kVariesByRole;
    if (!is_comparable || !reader.may_see(count) || (!count.orphan_rows && !count.baseline)) return;
    Count& known = newest[count.id];
    if (count.run_id > known.run_id) known = std::move(count);
  });
  std::map<Id, Baseline> all;
  for (auto& [id, count] : newest) {
    // Its table may have been swapped since.
    for (const Numbered& now : reader.store().ids().find({"id", id}))
      count.relationship = now.relationship;
    all[id] = {id, baseline_after(count, reader.registry()).value_or(0),
               count.is_check && !count.baseline};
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
