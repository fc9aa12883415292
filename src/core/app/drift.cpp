#include "core/app/drift.h"

#include <tuple>

#include "core/app/watch.h"
#include "core/plan/sql/queries.h"

namespace spind::app {
namespace {

struct Followed {
  const Evidence* evidence = nullptr;
  std::optional<Count> before;
  bool is_watched = false;
};

// Some columns or, if one was dropped, those that now have their names.
std::pair<Oid, Attnums> locate(Reader& reader, Oid table, const Attnums& attnums,
                               const std::string& schema, const std::string& name,
                               const Strings& columns) {
  if (reader.database().access(table, attnums) != Access::kDropped) return {table, attnums};
  const Oid namesake = find_table(reader.database(), schema, name);
  reader.load({namesake});
  const Table* found = reader.catalog().find(namesake);
  return {namesake, found != nullptr ? found->attnums_of(columns) : Attnums{}};
}

auto columns_of(const Relationship& sides) {
  return std::tuple(sides.dep, sides.dep_attnums, sides.condition, sides.subpath);
}

class Drift {
 public:
  Drift(Reader& reader, const RunRecords& records) : reader_(reader), records_(records) {
    for (std::size_t i = 0; i < records.scope.relids.size(); ++i) {
      read_[records.scope.relids[i]].push_back(records.scope.attnums[i]);
    }
  }

  std::vector<Count> counts_since(RunId earlier) {
    const std::map<Relationship, Followed> all = list_followed(earlier);
    std::vector<Count> counts;
    counts.reserve(all.size());  // the batch points into it
    for (const auto& [sides, followed] : all) {
      reader_.database().interrupt_check()();
      if (!followed.before && !was_read(sides)) continue;
      if (!observe(counts.emplace_back(carried_on(sides, followed.before)), followed))
        counts.pop_back();
    }
    batch_.run();
    for (Count& count : counts) {
      if (!count.change) conclude(count, all.at(count.relationship));
      if (earlier == 0) count.change.reset();
    }
    return counts;
  }

 private:
  std::map<Relationship, Followed> list_followed(RunId earlier) {
    std::map<Relationship, Followed> followed;
    for (Count& count : reader_.store().counts().find({"run_id", earlier})) {
      if (count.change == Change::kGone) continue;
      std::optional<Count>& before = followed[successor_of(reader_, count)].before;
      if (!before || count.id < before->id) before = std::move(count);
    }
    for (const Binding& binding : watched(reader_))
      followed[binding.relationship].is_watched = true;
    for (const Evidence& row : records_.evidence) {
      if (row.is_suggested) with_suggestion_.insert(columns_of(row.relationship));
      if (row.is_suggested || followed.contains(row.relationship)) {
        followed[row.relationship].evidence = &row;
      }
    }
    Oids tables;
    for (const auto& each : followed) add_sides(tables, each.first);
    reader_.load(std::move(tables));
    return followed;
  }

  [[nodiscard]] Count carried_on(const Relationship& sides,
                                 const std::optional<Count>& before) const {
    Count count = before.value_or(Count{});
    if (count.relationship != sides) count.id = 0;
    count.relationship = sides;
    count.run_id = records_.run.run_id;
    count.label = records_.run.label;
    count.role = records_.run.role;
    count.counted_at = records_.run.started_at;
    count.orphans_before = count.last_orphans();
    count.clear_tally();
    count.change.reset();
    count.note.reset();
    return count;
  }

  // Returns whether there is anything to record.  It sets the change only of what it need not
  // count.
  bool observe(Count& count, const Followed& followed) {
    const Relationship sides = count.relationship;
    const auto end = [&](Change change, std::string note) {
      count.change = change;
      count.note = std::move(note);
      count.below_threshold.reset();
      return followed.before.has_value();
    };
    // It is carried on, so that it is not new when the right returns.
    if (reader_.access(sides) == Access::kDenied)
      return end(Change::kNotChecked, "permission denied");
    const std::optional<Binding> binding = reader_.bind(sides);
    if (!binding) return end(Change::kGone, "a table or column was dropped");
    describe(count, *binding);
    if (std::string settled = reader_.registry().why_settled(*binding, followed.evidence);
        !settled.empty()) {
      return end(Change::kGone, std::move(settled)) && !reader_.registry().is_rejected(sides);
    }

    if (followed.evidence != nullptr &&
        (followed.evidence->is_queried || plan::engine_agrees(*binding))) {
      count.set_tally(followed.evidence->tally);
    } else if (was_read(sides)) {
      try_recount(batch_, count, *binding);
    } else {
      count.note = why_unread(*binding);
    }
    return true;
  }

  void conclude(Count& count, const Followed& followed) const {
    if (followed.evidence != nullptr && followed.evidence->is_suggested)
      count.score = followed.evidence->score;
    const bool has_no_rows = count.total == 0 && why_no_rows(count.relationship) != nullptr;
    compare(count, records_.scope.threshold);
    if (followed.is_watched) return;
    if (has_no_rows) {
      count.change = Change::kGone;
    } else if (is_past(count, followed)) {
      count.change = Change::kGone;
      count.note = "it no longer looks like a foreign key";
    }
  }

  // Growing orphans make a relationship look less like a foreign key, so losing its suggestion does
  // not by itself end it.
  [[nodiscard]] bool is_past(const Count& count, const Followed& followed) const {
    return (followed.evidence == nullptr || !followed.evidence->is_suggested) && count.total > 0 &&
           count.change != Change::kMoreOrphans &&
           ((followed.evidence != nullptr &&
             with_suggestion_.contains(columns_of(count.relationship))) ||
            (count.orphan_rows == 0 && count.orphans_before == 0));
  }

  bool was_read(const Relationship& sides) {
    return is_within(sides.attnums_read(), read_[sides.dep]) &&
           is_within(sides.ref_attnums, read_[sides.ref]);
  }

  [[nodiscard]] std::string why_unread(const Binding& binding) const {
    const Relationship& sides = binding.relationship;
    const auto concerns = [](const Skipped& skipped, const Table& table, const Attnums& attnums) {
      return skipped.relid == table.id &&
             (!skipped.column || contains(table.names_of(attnums), *skipped.column));
    };
    for (const Skipped& skipped : records_.skipped) {
      if (concerns(skipped, binding.dep, sides.attnums_read()) ||
          concerns(skipped, binding.ref, sides.ref_attnums)) {
        return subst("the run left out %s: %s", binding.catalog.quoted(skipped.table),
                     skipped.reason);
      }
    }
    return "the run did not read both sides";
  }

  Reader& reader_;
  Batch batch_{reader_.database()};
  const RunRecords& records_;
  std::map<Oid, Attnums> read_;
  std::set<decltype(columns_of({}))> with_suggestion_;
};

}  // namespace

// Loading jobs drop a table and build it again.  Its relationships are neither gone nor new.
Relationship successor_of(Reader& reader, const Count& count) {
  for (const Numbered& now : reader.store().ids().find({"id", count.id})) {
    if (reader.access(now.relationship) != Access::kDropped) return now.relationship;
  }
  Relationship sides = count.relationship;
  const Names& names = count.names;
  Strings read = names.dep_columns;
  if (sides.has_condition()) read.push_back(count.condition_column);
  std::tie(sides.dep, sides.dep_attnums) =
      locate(reader, sides.dep, sides.attnums_read(), names.dep_schema, names.dep_table, read);
  std::tie(sides.ref, sides.ref_attnums) = locate(
      reader, sides.ref, sides.ref_attnums, names.ref_schema, names.ref_table, names.ref_columns);
  if (sides.dep_attnums.empty() || sides.ref_attnums.empty()) return count.relationship;
  if (sides.has_condition()) {
    sides.condition.attnum = sides.dep_attnums.back();
    sides.dep_attnums.pop_back();
  }
  return sides.in_table_order();
}

void record_drift(Host& host, Reader& reader, const RunRecords& records, RunId earlier) {
  std::vector<Count> counts = Drift(reader, records).counts_since(earlier);
  add_to_history(host, counts);
}

}  // namespace spind::app
