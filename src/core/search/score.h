// The scores of a search.  A field that matches in every way scores about 1, and the other weights
// are in that unit.  They are stated, not fitted.
//
// The shortlist bounds a score by raising overlap, agreement, distribution, field_scores and
// used_columns, so no score may fall when one of those rises.
#pragma once

#include <cmath>
#include <cstddef>

#include "core/search/links.h"

namespace spind::search {

// How a column compares with a field of the example.  All are from 0 to 1.
struct FieldEvidence {
  double name = 0;
  double overlap = 0;    // the share of the field's values that the column holds
  double agreement = 0;  // the share that it holds in the right rows; until they are read, a hope
  double distribution = 0;  // one less the Kolmogorov-Smirnov distance
  double surprise = 1;
  bool is_same_class = true;

  [[nodiscard]] bool is_named() const { return name >= 0.9; }
  // Alike distributions alone do not make a table a match.
  [[nodiscard]] bool is_anchor() const { return name > 0 || overlap > 0 || agreement > 0; }
};

// Rare values in a small column are the least likely to be there by chance.  Rarity is low for
// flags and small numbers, and the excess is the column's distinct values for each of the field's.
inline double surprise_of(double rarity, double excess) {
  return (0.4 + 0.6 * rarity) / (1 + 0.02 * std::log2(excess));
}

// Of a null, which shows only that a table has room for its field.
inline constexpr double kSurpriseOfNull = 0.2;
// Of a value whose type JSON lacks, and which sketches therefore miss.
inline constexpr double kSurpriseOfOther = 0.7;

inline double field_score(const FieldEvidence& evidence) {
  const double score = (0.1 * evidence.overlap + 0.6 * evidence.agreement) * evidence.surprise +
                       (0.3 + 0.2 * evidence.agreement) * evidence.name +
                       0.1 * evidence.distribution * (1 - evidence.agreement);
  return score < 0.04 ? 0 : score * (evidence.is_same_class ? 1 : 0.7);
}

// How the tables of a flat relation compare with it.
struct TableEvidence {
  double field_scores = 0;  // the sum over the paired fields
  double name = 0;
  double used_columns = 0;  // the share of their columns that are paired
  double new_rows = 0;      // the share of their rows that are beyond the example's
};

inline double table_score(const TableEvidence& evidence) {
  return evidence.field_scores + 0.3 * evidence.name + 0.3 * evidence.used_columns +
         0.05 * evidence.new_rows;
}

// A step costs less than a field that it explains.  So the shortest route that explains the most
// wins, and of two as short, the one that is surer and that more rows take.
inline double step_score(const Step& step) {
  return -0.1 + 0.05 * std::log(step.link->confidence) - 0.04 * step.link->null_share;
}

// For a table that only connects others.
inline constexpr double kConnectorScore = -0.15;

inline double route_score(const Route& route) {
  double score = 0;
  for (const Step& step : route)
    score += step_score(step) + (&step != &route.back() ? kConnectorScore : 0);
  return score;
}

// Nesting suggests a join, and so pays for most of a route's first step.  The name is that of a
// joining column against the relation's.  A route fits an array if it leads to many rows.
inline double nesting_score(const Route& route, double name, bool fits_shape) {
  return route.empty() ? -0.1 : 0.05 + 0.05 * name - (fits_shape ? 0 : 0.25);
}

}  // namespace spind::search
