// Decides among the links of a whole schema.
#pragma once

#include <functional>
#include <list>
#include <vector>

#include "core/rank/contests.h"
#include "core/rank/link.h"

namespace spind::rank {

// A suggestion and its runners-up.
inline constexpr int kMostPlaces = 4;

// Chance combinations of columns are many, and most score next to nothing.
inline bool is_worth_explaining(const Link& link) {
  constexpr double kLeastCompositeScore = 0.01;
  return !link.is_composite() || link.score >= kLeastCompositeScore;
}

struct Decision {
  // The winners, and the others that may take a place among their columns' parents.
  std::vector<Link> leading;
  std::list<engine::Dependency> their_dependencies;
  // Of all other links, by number.
  std::vector<double> scores;
};

// Yields a link's log odds.
using Weigh = std::function<double(const Link&)>;

// Gives each link a score and a verdict from the odds of all.
// The decision must have room for the scores.
void decide(const Facts& facts, const Contests& contests, const Weigh& weigh, Decision& decision);

}  // namespace spind::rank
