#include "core/rank/conditions/conditions.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "core/rank/conditions/polymorphic.h"
#include "core/rank/conditions/soft_deletes.h"
#include "core/rank/weights.h"

namespace spind::rank {
namespace {

// By dependent column, the suggestions that have a condition.
using Replacements = std::map<ColumnId, const Evidence*>;

// A composite key that takes in the selector is no mistake.
const Evidence* replacement_of(const Columns& dep, const Replacements& replacements) {
  for (const ColumnId id : dep) {
    const auto entry = replacements.find(id);
    if (entry != replacements.end() && !contains(dep, entry->second->condition->column)) {
      return entry->second;
    }
  }
  return nullptr;
}

// Whoever reads the reason may read the two sides, but perhaps not the condition's column.
void turn_down_replaced(const Facts& facts, const Replacements& replacements, Ranking& ranking) {
  std::erase_if(ranking.evidence, [&](const Evidence& evidence) {
    const Evidence* replacement = replacement_of(evidence.dependency.dep, replacements);
    return replacement != nullptr &&
           (evidence.place > 1 || replacement->condition->kind != ConditionKind::kSelects);
  });
  for (Evidence& evidence : ranking.evidence) {
    if (replacement_of(evidence.dependency.dep, replacements) == nullptr) continue;
    if (!evidence.is_suggested) evidence.reasons.erase(evidence.reasons.begin());
    evidence.reasons.insert(evidence.reasons.begin(), "the evidence is too weak for a suggestion");
    evidence.is_suggested = false;
    evidence.score *= weight::kLowScore;
  }
  for (std::size_t i = 0; i < ranking.scores.size(); ++i) {
    facts.check_interrupts();
    if (replacement_of(facts.findings.into_keys[i].dep, replacements) != nullptr) {
      ranking.scores[i] *= weight::kLowScore;
    }
  }
}

}  // namespace

void add_conditions(const Judgement& judgement, engine::Subsets& subsets, Ranking& ranking) {
  const Facts& facts = judgement.facts();
  Search search{facts, judgement, subsets, standings_of(facts, ranking)};
  std::vector<Evidence> found = find_polymorphic(search);
  for (const Evidence& each : found) search.standings[each.dependency.dep[0]].is_open = false;
  for (Evidence& each : find_soft_deletes(search)) found.push_back(std::move(each));
  if (found.empty()) return;

  Replacements replacements;
  for (const Evidence& each : found) {
    if (each.is_suggested) replacements[each.dependency.dep[0]] = &each;
  }
  turn_down_replaced(facts, replacements, ranking);
  std::move(found.begin(), found.end(), std::back_inserter(ranking.evidence));
}

}  // namespace spind::rank
