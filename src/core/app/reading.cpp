#include "core/app/reading.h"

#include "core/engine/errors.h"

namespace spind::app {

Tally Reading::tally_of(const engine::Dependency& found) const {
  const auto& [dep, ref, counts, placeholder_rows] = found;
  return {.total = static_cast<std::int64_t>(counts.total),
          .orphan_rows = static_cast<std::int64_t>(counts.violations - placeholder_rows),
          .placeholder_rows = static_cast<std::int64_t>(placeholder_rows),
          .null_rows = static_cast<std::int64_t>(engine.rows_of(dep[0]) - counts.total)};
}

std::map<Relationship, Tally> Reading::measure(const std::vector<Relationship>& relationships) {
  const ColumnIds ids(contents);
  std::map<Relationship, Tally> tallies;
  std::vector<engine::Candidate> candidates;
  for (const Relationship& sides : relationships) {
    std::optional<engine::Candidate> columns = ids.of(sides);
    if (!columns || columns->dep == columns->ref || !can_compare(contents.schema, *columns) ||
        (columns->dep.size() > 1 && !engine.options().combines_columns())) {
      continue;
    }
    // The engine returns nothing for a candidate whose dependent side has no value.
    tallies[sides] = tally_of({columns->dep, columns->ref, {}, 0});
    candidates.push_back(std::move(*columns));
  }
  if (candidates.empty()) return {};
  for (const engine::Dependency& found : engine.measure(candidates, 0)) {
    tallies[sides_of(contents, found.dep, found.ref)] = tally_of(found);
  }
  return tallies;
}

std::vector<CacheOwner> own_current_runs(Host& host, const std::optional<std::string>& label) {
  std::vector<Run> runs = host.store.runs().find(label ? Where{"label", *label} : Where{});
  std::ranges::sort(runs, std::greater{}, &Run::run_id);
  std::vector<CacheOwner> owners;
  for (const Run& run : runs) {
    if (run.is_current && run.role == host.database.role())
      owners.push_back({run.label, run.started_at});
  }
  return owners;
}

void with_reading(Host& host, Request request, const std::function<void(Reading&)>& action) {
  for (;; request.earlier_runs.clear()) {
    const std::unique_ptr<Scan> scan = host.start_scan();
    try {
      Reading reading(*scan, host.database.server(), request);
      return action(reading);
    } catch (const engine::DamagedFile&) {
      if (!scan->give_up_cache()) throw;
    }
    host.database.notice({"the cache is damaged or has just been replaced, so all rows are read"});
  }
}

ColumnIds::ColumnIds(const Contents& contents) {
  for (engine::ColumnId id = 0; id < contents.columns.size(); ++id) {
    if (!contents.columns[id].subpath.empty()) continue;
    ids_[{contents.table_of(id).id, contents.columns[id].attnum}] = id;
  }
}

std::optional<engine::ColumnId> ColumnIds::of(Oid table, Attnum attnum) const {
  const auto found = ids_.find({table, attnum});
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<engine::Candidate> ColumnIds::of(const Relationship& sides) const {
  engine::Candidate columns;
  for (std::size_t i = 0; i < sides.dep_attnums.size(); ++i) {
    const std::optional<engine::ColumnId> dep = of(sides.dep, sides.dep_attnums[i]);
    const std::optional<engine::ColumnId> ref = of(sides.ref, sides.ref_attnums[i]);
    if (!dep || !ref) return std::nullopt;
    columns.dep.push_back(*dep);
    columns.ref.push_back(*ref);
  }
  return columns;
}

}  // namespace spind::app
