#include "core/app/watch.h"

#include "core/app/growth.h"
#include "core/app/ids.h"
#include "core/plan/sql/rows.h"

namespace spind::app {

std::vector<Binding> watched(Reader& reader, const Swaps& swaps) {
  const plan::Registry& registry = reader.registry();
  std::set<Relationship> listed;
  Oids tables;
  for (const Relationship& key : declared_keys(reader.database(), Keys::kNotValidated)) {
    listed.insert(key);
    add_sides(tables, key);
  }
  for (const Decision& decision : registry.decisions()) {
    if (!decision.approves() || !decision.digest.empty()) continue;
    const auto swap = swaps.find(decision.relationship);
    add_sides(tables,
              *listed.insert(swap != swaps.end() ? swap->second : decision.relationship).first);
  }
  reader.load(std::move(tables));

  std::vector<Binding> bindings;
  for (const Relationship& relationship : listed) {
    const std::optional<Binding> binding = reader.bind(relationship);
    if (!binding) continue;
    // A valid constraint needs no check, unless the last run found it broken.
    const Evidence* evidence = is_enforced(*binding) ? reader.evidence_for(relationship) : nullptr;
    if (!registry.why_settled(*binding, evidence).empty()) continue;
    // A soft-delete relationship that has a constraint is watched as that.
    if (relationship.skips_deleted_rows() && plan::constraint_for(*binding) != nullptr) continue;
    bindings.push_back(*binding);
  }
  return bindings;
}

// Of another role's run, a reader knows only the tables that its results name.
LabelScope::LabelScope(Reader& reader, const Label& label) {
  if (!label) return;
  Oids& tables = tables_.emplace();
  std::set<std::string> labels;
  for (const Run& run : reader.current_runs()) {
    if (!reader.may_see_ranking(run)) continue;
    labels.insert(run.label);
    if (run.label != label) continue;
    for (const Scope& scope : reader.store().scopes().find({"run_id", run.run_id})) {
      tables.insert(scope.relids.begin(), scope.relids.end());
    }
  }
  for (const Skipped& skipped : reader.skipped()) {
    if (skipped.label == label) tables.insert(skipped.relid);
  }
  for (const Evidence& row : reader.evidence()) {
    labels.insert(row.label);
    if (row.label == label) add_sides(tables, row.relationship);
  }
  for (const Count& count : latest_counts(reader)) {
    if (count.label != label) continue;
    tables.insert(count.relationship.dep);
    counted_.emplace(count.names.dep_schema, count.names.dep_table);
  }
  if (!tables.empty() || labels.contains(*label)) return;
  throw Error(sqlstate::kUndefinedObject,
              {subst(R"(no results are stored under label "%s")", *label),
               labels.empty() ? "Run spind_discover first."
                              : subst("These labels have results: %s.",
                                      join(spell_each(labels, sql_literal), ", "))});
}

void describe(Count& count, const Binding& binding) {
  const Relationship& relationship = count.relationship = binding.relationship;
  count.names = plan::names_of(binding);
  count.names.dep_columns = binding.dep_columns();
  count.condition_column =
      relationship.has_condition() ? binding.dep.column(relationship.condition.attnum).name : "";
  count.condition = plan::shown_condition(binding);
  count.dep_owner = binding.dep.owner;
  count.ref_owner = binding.ref.owner;
}

void try_recount(Batch& batch, Count& count, const Binding& binding) {
  if (const std::string mismatch = type_mismatch(binding); !mismatch.empty()) {
    count.note = mismatch;
    return;
  }
  batch.count(
      binding, [&](const Tally& tally) { count.set_tally(tally); },
      [&](const std::string& reason) { count.note = reason; });
}

const char* why_no_rows(const Relationship& relationship) {
  if (!relationship.subpath.empty()) return "no row has a value at its path";
  return relationship.has_condition() ? "no row with a value meets its condition" : nullptr;
}

void compare(Count& count, std::optional<double> threshold) {
  const std::optional<bool> was_below = std::exchange(count.below_threshold, std::nullopt);
  // A renamed label or key hides the orphans, and must not pass for their repair.
  if (const char* unmatched = why_no_rows(count.relationship);
      unmatched != nullptr && count.total == 0) {
    count.clear_tally();
    count.note = unmatched;
  }
  const std::optional<Tally> tally = count.tally();
  if (!tally) {
    count.change = Change::kNotChecked;
    return;
  }
  if (threshold) count.below_threshold = !tally->reaches(*threshold);
  if (!count.orphans_before) {
    count.change = Change::kNew;
  } else if (tally->orphan_rows != *count.orphans_before) {
    count.change =
        tally->orphan_rows > *count.orphans_before ? Change::kMoreOrphans : Change::kFewerOrphans;
  } else if (count.below_threshold.value_or(false) && !was_below.value_or(true)) {
    count.change = Change::kMoreOrphans;
    count.note = "as many orphans, but among fewer rows";
  }
}

// Any role can listen, so the payload names no table and holds no count.
void add_to_history(Host& host, std::span<Count> counts) {
  if (counts.empty()) return;
  Ids ids(host);
  std::set<std::string> changed;
  for (Count& count : counts) {
    if (count.id == 0) count.id = ids.of(count.relationship);
    if (count.change) changed.insert(count.label);
  }
  set_baselines(host, counts);
  for (const Count& count : counts) host.store.counts().add(count);
  for (const std::string& label : changed) {
    host.database.announce_changes(
        JsonObject().add("label", label).add("run_id", counts[0].run_id).text());
  }
}

}  // namespace spind::app
