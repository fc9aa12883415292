#include "core/rank/ranking.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "core/rank/conditions/conditions.h"
#include "core/rank/empty_columns.h"
#include "core/rank/judgement.h"
#include "core/rank/weights.h"

namespace spind::rank {
namespace {

using engine::Dependency;

constexpr double kMostScoreWithoutKey = 0.1;

Reasons reasons_for(const Judgement& judgement, const Link& link) {
  if (link.declared != nullptr) {
    return {link.declared->is_valid ? "declared as a foreign key"
                                    : "declared as a foreign key, but NOT VALID"};
  }
  Reasons reasons;
  if (link.verdict != Verdict::kSuggested) reasons.push_back(verdict_on(judgement.facts(), link));
  judgement.explain(link, reasons);
  if (link.verdict == Verdict::kSuggested && link.score < weight::kHighScore) {
    reasons.emplace_back(doubt_about(link));
  }
  return reasons;
}

// A suggestion comes with its runners-up; otherwise the best parent says why it is none.
void list_places(const Judgement& judgement, std::span<const Link*> parents,
                 std::vector<Evidence>& evidence) {
  std::ranges::stable_sort(parents, std::greater{}, &Link::score);
  const bool has_runners_up =
      parents[0]->verdict == Verdict::kSuggested && parents[0]->declared == nullptr;
  int place = 0;
  for (const Link* link : parents) {
    if (link->declared == nullptr && place >= (has_runners_up ? kMostPlaces : 1)) break;
    // The same columns may be declared to reference several parents.
    place = link->declared != nullptr ? 1 : place + 1;
    evidence.push_back({*link->dependency, place, link->verdict == Verdict::kSuggested, link->score,
                        reasons_for(judgement, *link)});
  }
}

}  // namespace

Ranker::Ranker(const engine::Schema& schema, const Catalog& catalog,
               const engine::Findings& findings, void (*check_interrupts)())
    : schema_(schema),
      catalog_(catalog),
      findings_(findings),
      names_(schema, catalog),
      keys_(schema, catalog, findings, names_),
      check_interrupts_(check_interrupts) {}

std::vector<engine::Candidate> Ranker::declared_candidates() const {
  DeclaredKeys missing = declared_keys(catalog_);
  for (const Dependency& found : findings_.into_keys) {
    if (missing.empty()) break;
    missing.erase({found.dep, found.ref});
  }
  std::vector<engine::Candidate> candidates;
  for (const auto& entry : missing) candidates.push_back({entry.first.first, entry.first.second});
  return candidates;
}

std::vector<engine::Candidate> Ranker::whole_key_candidates(const WholeKeyBudget& budget) const {
  auto candidates = rank::whole_key_candidates(facts(), budget);
  const DeclaredKeys declared = declared_keys(catalog_);
  std::erase_if(candidates, [&](const auto& each) {
    return declared.contains({each.dep, each.ref});
  });
  return candidates;
}

Ranking Ranker::rank(std::span<const Dependency> measured, engine::Subsets* subsets,
                     const NamedParents* named, const Model& model) const {
  Judgement judgement(facts(), measured, model.with_values(names_));
  Ranking ranking{{}, judgement.take_scores()};
  std::vector<const Link*> kept;
  for (const Link& link : judgement.decision().leading) {
    ranking.scores[link.number] = link.score;
    if (is_worth_explaining(link)) kept.push_back(&link);
  }
  ranking.scores.resize(findings_.into_keys.size());
  const auto precedes = [&](const Columns& a, const Columns& b) {
    check_interrupts_();
    return a < b;
  };
  std::ranges::stable_sort(kept, precedes, &Link::dep);
  for_each_group(
      std::span(kept), [](const Link* a, const Link* b) { return a->dep() == b->dep(); },
      [&](std::span<const Link*> parents) { list_places(judgement, parents, ranking.evidence); });
  if (subsets != nullptr) add_conditions(judgement, *subsets, ranking);

  if (named != nullptr) add_empty_columns(judgement.facts(), *named, ranking.evidence);
  std::ranges::stable_sort(ranking.evidence, precedes, [](const Evidence& each) -> const Columns& {
    return each.dependency.dep;
  });
  return ranking;
}

double score_without_key(const engine::Counts& counts) {
  if (counts.total == 0 || counts.ref_distinct == 0) return 0;
  const auto values = static_cast<double>(counts.dep_distinct);
  const double coverage =
      1 - static_cast<double>(counts.violations) / static_cast<double>(counts.total);
  const double use = std::min(1.0, values / static_cast<double>(counts.ref_distinct));
  return kMostScoreWithoutKey * coverage * use * (1 - 1 / (1 + values)) *
         (counts.ref_is_unique ? 1 : 0.5);
}

}  // namespace spind::rank
