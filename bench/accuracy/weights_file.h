// Reads a model from lines of a feature's name and its weights.
#pragma once

#include <algorithm>
#include <array>
#include <istream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/rank/model.h"

namespace spind::bench {

inline constexpr std::array<std::string_view, rank::kFeatureCount> kFeatureNames = {
#define FEATURE(name, bound, reason) #name,
#include "core/rank/feature_list.h"
#undef FEATURE
};

inline rank::Model read_model(std::istream& file) {
  rank::Model model;
  std::string name;
  while (file >> name) {
    rank::Model::Line weights{};
    for (double& weight : weights) file >> weight;
    const auto* found = std::ranges::find(kFeatureNames, name);
    if (found == kFeatureNames.end()) throw std::runtime_error("no feature is called " + name);
    model.set(static_cast<rank::Feature>(found - kFeatureNames.begin()), weights);
  }
  return model;
}

}  // namespace spind::bench
