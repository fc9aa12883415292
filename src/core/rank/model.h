// A conditional logit: a link's log odds are the sum of its features times their weights, and the
// links of one column share the probability with "no foreign key".
#pragma once

#include <array>

#include "core/rank/features.h"

namespace spind::rank {

// The second round also weighs what the first found in the rest of the schema.
struct Rounds {
  PerFeature first;
  PerFeature second;
};

struct Model {
  Rounds by_both;
  Rounds by_names;   // for columns with no values
  Rounds by_values;  // for a schema whose names have no words, as c1 and c2 have none

  [[nodiscard]] const Rounds& with_values(const Names& names) const {
    return names.have_words() ? by_both : by_values;
  }

  // The arguments are a line of fitted_weights.h.
  using Line = std::array<double, 6>;
  constexpr void set(Feature feature, const Line& weights) {
    const double* weight = weights.data();
    for (Rounds* rounds : {&by_both, &by_names, &by_values}) {
      rounds->first[feature] = *weight++;
      rounds->second[feature] = *weight++;
    }
  }
};

const Model& fitted_model();

double log_odds(const PerFeature& features, const PerFeature& weights);

}  // namespace spind::rank
