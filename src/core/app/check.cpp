// Recounts the watched relationships, with no search.
#include <tuple>

#include "core/app/decisions.h"
#include "core/app/measure.h"
#include "core/app/watch.h"
#include "core/plan/sql/queries.h"

namespace spind::app {
namespace {

// Where the count of a relationship goes, and what it is compared with.
class Filing {
 public:
  Filing(Reader& reader, const Label& label) : database_(reader.database()), label_(label) {
    std::map<RunId, Place> places;
    for (const Run& run : reader.current_runs()) {
      if (run.role != database_.role() || run.label != label.value_or(run.label)) continue;
      for (const Scope& scope : reader.store().scopes().find({"run_id", run.run_id})) {
        const Place& place = places[run.run_id] = {run.label, scope.threshold};
        for (const Oid table : scope.relids) by_table_.try_emplace(table, place);
      }
    }
    for (Count& count : latest_counts(reader)) {
      if (count.role != database_.role() || count.change == Change::kGone) continue;
      if (places.contains(count.run_id)) by_id_.try_emplace(count.id, places[count.run_id]);
      Count& known = earlier_[{count.label, count.id}];
      if (count.run_id > known.run_id) known = std::move(count);
    }
  }

  // With no label given, that of the role's newest run that read the dependent table is used, or
  // else the default label of the table's schema.
  Count start(const Binding& binding, Id id) {
    Count count;
    count.id = id;
    describe(count, binding);
    const Place* place = place_of(count);
    count.label = label_.value_or(place != nullptr ? place->label : binding.dep.schema);
    count.role = database_.role();
    count.is_check = true;
    count.counted_at = database_.now();
    const Count& before = earlier_[{count.label, id}];
    count.orphans_before = before.last_orphans();
    count.below_threshold = before.below_threshold;
    return count;
  }

  [[nodiscard]] std::optional<double> threshold_for(const Count& count) const {
    const Place* place = place_of(count);
    return place != nullptr ? std::optional(place->threshold) : std::nullopt;
  }

 private:
  struct Place {
    std::string label;
    double threshold = 1;
  };

  // A table that was swapped in since the run is known only by the id.
  [[nodiscard]] const Place* place_of(const Count& count) const {
    if (const auto run = by_table_.find(count.relationship.dep); run != by_table_.end())
      return &run->second;
    const auto run = by_id_.find(count.id);
    return run != by_id_.end() ? &run->second : nullptr;
  }

  Database& database_;
  Label label_;
  std::map<Oid, Place> by_table_;
  std::map<Id, Place> by_id_;
  std::map<std::pair<std::string, Id>, Count> earlier_;
};

// What the engine leaves out is tried by a query, which finds the reason if there is one.
std::vector<Count> count_watched(Host& host, Reader& reader, const Label& label,
                                 const LabelScope& scope, const Swaps& unstored) {
  std::vector<Binding> bindings;
  std::vector<Relationship> for_engine;
  for (const Binding& binding : watched(reader, unstored)) {
    if (!scope.has(binding.dep)) continue;
    bindings.push_back(binding);
    if (plan::suits_engine(binding)) for_engine.push_back(binding.relationship);
  }
  Filing filing(reader, label);
  const std::map<Relationship, Tally> measured = measure(host, for_engine, label);
  std::vector<Count> counts(bindings.size());
  Batch batch(host.database);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const Binding& binding = bindings[i];
    const auto swap = std::ranges::find(unstored, binding.relationship, &Swaps::value_type::second);
    const Relationship& known_as = swap != unstored.end() ? swap->first : binding.relationship;
    Count& count = counts[i] = filing.start(binding, reader.registry().id_of(known_as).value_or(0));
    if (const auto found = measured.find(binding.relationship); found != measured.end()) {
      count.set_tally(found->second);
    } else {
      try_recount(batch, count, binding);
    }
  }
  batch.run();
  for (Count& count : counts) compare(count, filing.threshold_for(count));
  std::ranges::stable_sort(counts, {}, &Count::names);
  return counts;
}

// Checks do not take turns as runs do, so each leaves alone what another is pruning.
void store_check(Host& host, std::vector<Count>& counts) {
  const RunId check = host.store.next_run_id();
  std::map<std::string, std::set<RunId, std::greater<>>> checks;
  for (Count& count : counts) {
    count.run_id = check;
    checks[count.label] = {};
  }
  add_to_history(host, counts);

  const auto is_own = [&](const Count& count) {
    return count.role == host.database.role() && checks.contains(count.label);
  };
  host.store.counts().visit({"is_check", 1}, [&](Count&& count) {
    if (is_own(count)) checks[count.label].insert(count.run_id);
  });
  for (const auto& each : checks) {
    const auto is_its = [&](const Count& count) {
      return is_own(count) && count.label == each.first;
    };
    std::size_t age = 0;
    for (const RunId old : each.second) {
      if (++age <= host.database.server().history_runs) continue;
      host.store.counts().remove({"run_id", old}, is_its, IfBusy::kSkip);
    }
  }
}

// The accepted and declared relationships that cannot be counted.  Everyone may know of these.
std::vector<ListedCount> out_of_reach(Reader& reader, const Label& label, const LabelScope& scope) {
  std::vector<ListedCount> missed;
  for (const Decision& decision : reader.registry().decisions()) {
    const Relationship& sides = decision.relationship;
    const bool may_read = reader.may_read(sides);
    if (!decision.approves() || (may_read && decision.digest.empty())) continue;
    const std::optional<ListedDecision> listed = as_listed(reader, decision);
    const std::optional<Binding> binding = binding_of(reader.catalog(), sides);
    if (!listed || !binding || plan::is_enforced(*binding)) continue;
    const auto was_counted_here = [&](const Count& count) {
      return count.id == decision.id && count.label == label &&
             reader.database().has_privileges_of(count.role);
    };
    if (!scope.has(binding->dep) &&
        std::ranges::none_of(reader.store().counts().find({"dep_relid", sides.dep}),
                             was_counted_here)) {
      continue;
    }
    Count& count = missed.emplace_back().count;
    count.id = decision.id;
    count.names = listed->names;
    count.change = Change::kNotChecked;
    count.note = may_read ? "no run has found it since the restore" : "permission denied";
  }
  std::ranges::sort(missed, {}, [](const ListedCount& each) { return each.count.id; });
  return missed;
}

// A watch whose table or column is gone stands until a run ends it, as the table may come back.
void add_dropped(Reader& reader, const Label& label, const Swaps& swaps,
                 std::vector<ListedCount>& missed) {
  for (const Decision& decision : reader.registry().decisions()) {
    const Relationship& sides = decision.relationship;
    if (!decision.approves() || swaps.contains(sides) || reader.access(sides) != Access::kDropped)
      continue;
    std::vector<Count> counts = reader.store().counts().find({"id", decision.id});
    std::erase_if(counts, [&](Count count) {
      return count.label != label.value_or(count.label) || !reader.may_see(count);
    });
    if (counts.empty()) continue;
    Count& count = missed.emplace_back().count;
    count.id = decision.id;
    count.names = std::ranges::max(counts, {}, &Count::counted_at).names;
    count.change = Change::kNotChecked;
    count.note = "a table or column has been dropped";
  }
}

// The NOT VALID constraints of which the caller may read only one side.  Those of which it may read
// neither are somebody else's concern.
void add_half_readable(Reader& reader, const LabelScope& scope, std::vector<ListedCount>& missed) {
  Database& database = reader.database();
  for (const Relationship& key : declared_keys(database, Keys::kNotValidated)) {
    const std::optional<Binding> binding = binding_of(reader.catalog(), key);
    if (!binding || !scope.has(binding->dep) || reader.registry().decision_on(key) != nullptr ||
        (database.access(key.dep, key.dep_attnums) == Access::kDenied) ==
            (database.access(key.ref, key.ref_attnums) == Access::kDenied)) {
      continue;
    }
    Count& count = missed.emplace_back().count;
    count.names = plan::names_of(*binding);
    count.change = Change::kNotChecked;
    count.note = "permission denied";
  }
}

}  // namespace

std::vector<ListedCount> check(Host& host, const Label& label) {
  if (label && label->empty()) {
    throw Error(sqlstate::kInvalidParameter,
                {"label must not be blank", "Pass NULL to check every relationship."});
  }
  const Swaps swaps = follow_swaps(host);
  Reader reader(host);
  const LabelScope scope(reader, label);
  const std::string why_unstored = host.store.why_read_only();
  std::vector<Count> counts =
      count_watched(host, reader, label, scope, why_unstored.empty() ? Swaps{} : swaps);
  if (why_unstored.empty() && !counts.empty()) store_check(host, counts);

  std::ranges::stable_sort(counts, {}, [](const Count& count) {
    return std::pair(count.orphan_rows.has_value(), -count.orphan_rows.value_or(0));
  });
  std::vector<ListedCount> listed;
  listed.reserve(counts.size());
  for (Count& count : counts) listed.push_back(as_listed(std::move(count), true));

  std::vector<ListedCount> missed = out_of_reach(reader, label, scope);
  add_half_readable(reader, scope, missed);
  if (!missed.empty()) {
    listed.insert(listed.end(), missed.begin(), missed.end());
    host.database.warn(
        {subst("could not check %s of the watched relationships", missed.size()),
         "Each needs SELECT on both sides. One with a condition or a path that comes from a dump "
         "of version 0.1.0 also needs spind_discover to find it."});
  }
  add_dropped(reader, label, swaps, listed);
  if (listed.empty()) {
    host.database.notice(
        {"no relationship is watched", "Name those to watch with spind_accept or spind_declare."});
  } else if (!why_unstored.empty()) {
    host.database.notice({"counts are not stored, because " + why_unstored});
  }
  return listed;
}

}  // namespace spind::app
