// Turns what is known of a link into numbers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/rank/habit.h"
#include "core/rank/link.h"

namespace spind::rank {

enum class Feature : std::uint8_t {
#define FEATURE(name, bound, reason) name,
#include "core/rank/feature_list.h"
#undef FEATURE
  kCount
};
inline constexpr auto kFeatureCount = static_cast<std::size_t>(Feature::kCount);
inline constexpr Feature kFirstOfHabit = Feature::kPopularUnnamed;

// A number for each feature.
class PerFeature {
 public:
  constexpr double& operator[](Feature feature) {
    return numbers_[static_cast<std::size_t>(feature)];
  }
  constexpr double operator[](Feature feature) const {
    return numbers_[static_cast<std::size_t>(feature)];
  }
  [[nodiscard]] const auto& numbers() const { return numbers_; }

 private:
  std::array<double, kFeatureCount> numbers_{};
};

// Those of the values are 0 if the link has no rows, and those of the habit if it has no beliefs.
PerFeature features_of(const Facts& facts, const Habit& habit, const Link& link);

}  // namespace spind::rank
