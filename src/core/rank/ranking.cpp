#include "core/rank/ranking.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "core/rank/conditions/conditions.h"
#include "core/rank/contests.h"
#include "core/rank/decide.h"
#include "core/rank/habit.h"
#include "core/rank/link.h"
#include "core/rank/odds.h"
#include "core/rank/weights.h"

namespace spind::rank {
namespace {

using engine::Dependency;

constexpr double kMostScoreWithoutKey = 0.1;

std::vector<const Link*> sure_links(std::span<const Link> links) {
  std::vector<const Link*> sure;
  for (const Link& link : links) {
    if (link.verdict == Verdict::kSuggested && link.score >= weight::kHighScore) {
      sure.push_back(&link);
    }
  }
  return sure;
}

// The links of a run, judged twice: on a guess at the schema's habits, then on what the sure
// links of the first round show them to be.
class Judgement {
 public:
  Judgement(const Facts& facts, std::span<const Dependency> measured)
      : facts_(facts), scales_(facts) {
    const Contests contests(facts, measured);
    judge(contests);
    judge(contests);
    markers_ = learn_markers(facts_, sure_links(decision_.leading));
    for (Link& link : decision_.leading) {
      if (link.score > weight::kMediumScore && link.declared == nullptr &&
          scales_.doubt_about(link) != nullptr) {
        link.score = held_to_medium(link.score);
      }
    }
  }

  [[nodiscard]] const Words& markers() const { return markers_; }

  [[nodiscard]] Ranking ranking(engine::Subsets* subsets) && {
    Ranking ranking{{}, std::move(decision_.scores)};
    std::vector<const Link*> kept;
    for (const Link& link : decision_.leading) {
      ranking.scores[link.number] = link.score;
      if (is_worth_explaining(link)) kept.push_back(&link);
    }
    ranking.scores.resize(facts_.findings.into_keys.size());
    std::stable_sort(kept.begin(), kept.end(), [&](const Link* a, const Link* b) {
      facts_.check_interrupts();
      return a->dep() < b->dep();
    });
    for_each_group(
        std::span(kept), [](const Link* a, const Link* b) { return a->dep() == b->dep(); },
        [&](std::span<const Link*> parents) { list_places(parents, ranking.evidence); });
    if (subsets != nullptr) add_conditions(facts_, scales_, habit_, *subsets, ranking);
    return ranking;
  }

 private:
  void judge(const Contests& contests) {
    habit_ = learn_habit(facts_, sure_links(decision_.leading));
    decision_ = {};
    decision_ =
        decide(facts_, contests, [&](const Link& link) { return scales_.weigh(link, habit_); });
  }

  // A suggestion comes with its runners-up; otherwise the best parent says why it is none.
  void list_places(std::span<const Link*> parents, std::vector<Evidence>& evidence) const {
    std::stable_sort(parents.begin(), parents.end(),
                     [](const Link* a, const Link* b) { return a->score > b->score; });
    const bool has_runners_up =
        parents[0]->verdict == Verdict::kSuggested && parents[0]->declared == nullptr;
    int place = 0;
    for (const Link* link : parents) {
      if (link->declared == nullptr && place >= (has_runners_up ? kMostPlaces : 1)) break;
      // The same columns may be declared to reference several parents.
      place = link->declared != nullptr ? 1 : place + 1;
      evidence.push_back({*link->dependency, place, link->verdict == Verdict::kSuggested,
                          link->score, reasons_for(*link)});
    }
  }

  [[nodiscard]] std::string verdict_on(const Link& link) const {
    // Whoever reads this may read the link's two sides, but perhaps not a third table.
    const engine::TableId parent = facts_.keys[link.key].table;
    const bool is_same = link.rival != kNoKey && facts_.keys[link.rival].table == parent;
    const std::string rival = is_same ? facts_.catalog.tables[parent].name : "another table";
    switch (link.verdict) {
      case Verdict::kSettled:
        return "a declared foreign key already covers these columns";
      case Verdict::kReversed:
        return "the reference more likely runs the other way";
      case Verdict::kNotRoot:
        return "this table's key itself references " + rival + ", the likelier parent";
      case Verdict::kNotNearer:
        return "the values fit " + rival + " more closely, which shares this table's keys";
      case Verdict::kCovered:
        return "a wider foreign key to " + rival + " covers these columns";
      case Verdict::kOutranked:
        return "a foreign key to " + rival + " is likelier";
      default:
        return "the evidence is too weak for a suggestion";
    }
  }

  [[nodiscard]] std::vector<std::string> reasons_for(const Link& link) const {
    std::vector<std::string> reasons;
    if (link.declared != nullptr) {
      return {link.declared->is_valid ? "declared as a foreign key"
                                      : "declared as a foreign key, but NOT VALID"};
    }
    if (link.verdict != Verdict::kSuggested) reasons.push_back(verdict_on(link));
    scales_.weigh(link, habit_, &reasons);
    const char* doubt = scales_.doubt_about(link);
    if (link.verdict == Verdict::kSuggested && doubt != nullptr) reasons.emplace_back(doubt);
    return reasons;
  }

  const Facts& facts_;
  Scales scales_;
  Decision decision_;
  Habit habit_;
  Words markers_;
};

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

Ranking Ranker::rank(std::span<const Dependency> measured, engine::Subsets* subsets) const {
  const Facts facts{schema_, catalog_, findings_, names_, keys_, check_interrupts_};
  std::optional<Judgement> judgement(std::in_place, facts, measured);
  const Words markers = judgement->markers();
  if (markers.empty()) return std::move(*judgement).ranking(subsets);

  // The schema has words of its own for "id", so its names read differently.
  judgement.reset();
  const Names names(schema_, catalog_, markers);
  const Facts reread{schema_, catalog_, findings_, names, keys_, check_interrupts_};
  return Judgement(reread, measured).ranking(subsets);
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
