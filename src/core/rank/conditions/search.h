// What the searches for polymorphic references and for soft deletes have in common.
//
// Both come after the ranking of whole columns.  Each proposes splits of a column by a neighbour,
// has the engine measure those that it can afford, and weighs the subsets as links.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/engine/subsets.h"
#include "core/rank/judgement.h"
#include "core/rank/ranking.h"

namespace spind::rank {

// What the ranking of whole columns made of a column.
struct Standing {
  // It may get a parent under a condition: it holds ids, and nothing else accounts for them.
  bool is_open = false;
  // Its name says which table it references, or it is part of a likely composite reference.
  bool has_named_parent = false;
  bool is_in_composite = false;
  // Its own suggestion, if that is at least medium.
  const Evidence* suggestion = nullptr;
};

// How much speaks for a split before it is measured, from the most.
enum class Lead : std::uint8_t { kStrong, kFair, kHunch };

// Splits cost rows to sort and subsets to compare with every key.  Hunches have a small budget of
// their own.  Both grow with the cells read, and count work, so that equal data give equal results.
class SplitBudget {
 public:
  explicit SplitBudget(const Facts& facts);

  // Keeps the trials that fit, the strongest leads and then the smallest tables first.
  template <typename Trial>
  void keep_affordable(std::vector<Trial>& trials) {
    std::stable_sort(trials.begin(), trials.end(), [&](const Trial& a, const Trial& b) {
      return std::pair(a.lead, rows_of(a.split)) < std::pair(b.lead, rows_of(b.split));
    });
    std::vector<Trial> kept;
    for (Trial& trial : trials) {
      if (spend(trial.split, trial.lead)) kept.push_back(std::move(trial));
    }
    trials = std::move(kept);
  }

 private:
  struct Left {
    std::uint64_t rows = 0;
    std::uint64_t subsets = 0;
  };

  [[nodiscard]] std::uint64_t rows_of(const engine::Split& split) const;
  bool spend(const engine::Split& split, Lead lead);

  const Facts& facts_;
  Left for_leads_;
  Left for_hunches_;
};

struct Search {
  const Facts& facts;
  const Judgement& judgement;
  engine::Subsets& subsets;
  std::vector<Standing> standings;  // by ColumnId

  [[nodiscard]] const engine::Profile& profile(ColumnId id) const {
    return facts.findings.profiles[id];
  }
  [[nodiscard]] bool is_boolean(ColumnId id) const;
  [[nodiscard]] bool is_whole_number(ColumnId id) const;
  // Whether it is worth a hunch: it has enough values, of a kind that ids have.
  [[nodiscard]] bool looks_like_ids(ColumnId id) const;
  [[nodiscard]] Columns columns_of(TableId table) const;

  // One link for each of the subset's parents, not yet weighed.  The subset must outlive them.
  [[nodiscard]] std::vector<Link> links_of(const engine::Subset& subset) const;
  // Whether the values alone rule out chance.
  [[nodiscard]] bool is_proven_by_values(const Link& link) const;

  template <typename Trial>
  [[nodiscard]] auto measure(std::vector<Trial>& trials) const {
    SplitBudget(facts).keep_affordable(trials);
    std::vector<engine::Split> splits;
    splits.reserve(trials.size());
    for (const Trial& trial : trials) splits.push_back(trial.split);
    return subsets.measure(splits);
  }
};

std::vector<Standing> standings_of(const Facts& facts, const Ranking& ranking);

// Turns the odds of one subset's links into scores, and puts the best first.
void share_scores(std::vector<Link>& links);

// Squeezes the scores from medium upwards into the lower part of the medium band, in order.
double held_to_medium(double score);

// The few of these columns that stand nearest to the given one.
Columns nearest(Columns columns, ColumnId to);

}  // namespace spind::rank
