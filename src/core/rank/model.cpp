#include "core/rank/model.h"

#include <numeric>

namespace spind::rank {

const Model& fitted_model() {
  static constexpr Model kModel = [] {
    Model model;
#define WEIGHTS(name, ...) model.set(Feature::name, {__VA_ARGS__});
#include "core/rank/fitted_weights.h"
#undef WEIGHTS
    return model;
  }();
  return kModel;
}

double log_odds(const PerFeature& features, const PerFeature& weights) {
  return std::inner_product(features.numbers().begin(), features.numbers().end(),
                            weights.numbers().begin(), 0.0);
}

}  // namespace spind::rank
