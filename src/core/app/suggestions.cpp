#include "core/app/suggestions.h"

#include <limits>
#include <tuple>

#include "core/app/calls.h"
#include "core/model/subpath.h"
#include "core/plan/sql/rows.h"

namespace spind::app {

namespace {

// What is broken, what has orphans, what can be enforced, what can only be watched, and guesses.
int urgency_of(const plan::Suggestion& suggestion) {
  const Evidence& evidence = suggestion.evidence;
  if (evidence.is_broken) return 0;
  if (evidence.score.value_or(1) < kMediumScore && !suggestion.decision) return 4;
  if (evidence.tally.orphan_rows > 0) return 1;
  return suggestion.status != plan::Status::kMonitorOnly ? 2 : 3;
}

}  // namespace

std::vector<Chosen> chosen_parents(Reader& reader) {
  const plan::Registry& registry = reader.registry();
  std::map<Relationship, std::pair<Id, const Evidence*>> newest;
  Oids tables;
  for (const Evidence& row : reader.evidence()) {
    if (const std::optional<Id> id = registry.id_of(row.relationship)) {
      newest.try_emplace(row.relationship, *id, &row);
      add_sides(tables, row.relationship);
    }
  }
  reader.load(std::move(tables));

  using Columns = std::tuple<Oid, Attnums, Condition, std::string>;
  using Precedence = std::tuple<bool, bool, RunId, std::int32_t>;
  std::map<Columns, std::map<Precedence, Chosen>> rivals;
  for (const auto& [sides, found] : newest) {
    const auto [id, evidence] = found;
    std::optional<Binding> binding = binding_of(reader.catalog(), sides);
    if (!binding) continue;
    const ForeignKey* key = plan::constraint_for(*binding);
    const bool is_unvalidated = key != nullptr && !key->is_valid;
    const bool is_approved = registry.is_approved(sides);
    const bool is_suggested =
        evidence->is_suggested && !contains(evidence->reasons, kDecidedByHand);
    if (!is_suggested && !is_unvalidated && !is_approved) continue;
    // A constraint that is in doubt must not hide the finding against it.
    const bool is_urgent = is_unvalidated || (evidence->finding == Finding::kBrokenConstraint);
    rivals[{sides.dep, sides.dep_attnums, sides.condition, shown_subpath(sides.subpath)}].emplace(
        Precedence{!is_urgent, !is_approved, -evidence->run_id, evidence->place},
        Chosen{id, std::move(*binding), evidence});
  }
  std::vector<Chosen> chosen;
  chosen.reserve(rivals.size());
  for (auto& [columns, parents] : rivals) chosen.push_back(std::move(parents.begin()->second));
  return chosen;
}

std::vector<plan::Suggestion> suggestions(Reader& reader) {
  const std::vector<Chosen> chosen = chosen_parents(reader);
  if (chosen.empty()) return {};
  RunId oldest = std::numeric_limits<RunId>::max();
  std::vector<Relationship> open;
  for (const Chosen& each : chosen) {
    oldest = std::min(oldest, each.evidence->run_id);
    if (!is_enforced(each.binding)) open.push_back(each.binding.relationship);
  }
  add_rights(reader.database(), reader.catalog(), open);
  const Reader::Tallies later = reader.tallies_after(oldest - 1);

  std::vector<plan::Suggestion> listed;
  for (const auto& [id, binding, ranked] : chosen) {
    reader.database().interrupt_check()();
    Evidence evidence = up_to_date(*ranked, later);
    if (!reader.registry().why_settled(binding, &evidence).empty()) continue;
    const auto [status, reasons] = plan::standing_of(binding, evidence.tally, evidence.finding);
    evidence.reasons.insert(evidence.reasons.end(), reasons.begin(), reasons.end());
    const Decision* decision = reader.registry().decision_on(binding.relationship);
    listed.push_back({id, std::move(evidence), plan::names_of(binding),
                      plan::shown_condition(binding), status,
                      decision != nullptr ? std::optional(decision->verdict) : std::nullopt});
  }
  std::ranges::sort(listed, {}, [](const plan::Suggestion& each) {
    return std::tuple(urgency_of(each), -each.evidence.score.value_or(0), each.id);
  });
  return listed;
}

std::vector<plan::Suggestion> suggestions(Host& host) {
  Reader reader(host);
  return suggestions(reader);
}

Evidence up_to_date(Evidence evidence, const Reader::Tallies& later) {
  const auto found = later.find(evidence.relationship);
  if (found == later.end() || found->second.first < evidence.run_id) return evidence;
  const Tally& now = found->second.second;
  if (now.orphan_rows != evidence.tally.orphan_rows ||
      now.placeholder_rows != evidence.tally.placeholder_rows) {
    evidence.reasons.insert(
        evidence.reasons.begin(),
        "counted again since the run: " + rows_with_parent(evidence.relationship, now));
  }
  evidence.tally = now;
  evidence.is_broken &=
      evidence.finding == Finding::kBrokenConstraint ? !now.is_clean() : now.orphan_rows > 0;
  return evidence;
}

std::string rows_with_parent(const Relationship& relationship, const Tally& tally) {
  return subst("%s of %s %s have a parent", tally.matched(), tally.total,
               relationship.subpath.empty() ? "rows" : "values");
}

}  // namespace spind::app
