// For whole numbers, two accounts of a column's set of distinct values are compared.
//
// By chance, it is a count, a code or a counter of its own.  It starts at 0 or 1 or else at a
// number of any magnitude, has a length of any magnitude, and fills that range wholly or in part.
//
// As a reference, it is a sample of the whole parent, or of one stretch of it.
//
// So 1..5 within 1..1000 is about as likely either way, while 1..347 within 1..347, or forty
// values that all miss the parent's gaps, are far likelier as a reference.
#include "core/rank/chance.h"

#include <algorithm>
#include <cmath>

#include "core/rank/weights.h"

namespace spind::rank {
namespace {

using engine::Profile;

// Numbers of unknown magnitude are spread evenly over this many powers of e.
constexpr double kMagnitudes = 8;
constexpr double kStartsAtOne = 0.5;
constexpr double kFillsRange = 0.5;
constexpr double kSamplesWholeParent = 0.7;
constexpr double kUsesAll = 0.3;
constexpr double kUsesNearlyAll = 0.2;
constexpr double kNearlyAll = 0.1;
constexpr double kStretchIsFirst = 0.3;
// Ids come in runs, and so do gaps.  Missing them is not luck that multiplies with every value.
constexpr double kIndependentHits = 6;
// Numbers in a range for each that is used.
constexpr double kSparse = 1.5;

double log_choose(double n, double k) {
  if (k <= 0 || k >= n) return 0;
  // For ids of many digits, the difference of two huge terms would be all rounding error.
  if (n > 1e6 * k) return k * std::log(n) - std::lgamma(k + 1);
  return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1);
}

double log_sum(double a, double b) {
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

// The chance of k among 1..n when every magnitude is equally likely.
double any_magnitude(double k, double n) { return 1 / (k * (std::log(n) + 1)); }

// Half of all columns of numbers are flags and small codes.
double chance_of_range(double range) { return (1 / (range + 1) + 1 / kMagnitudes) / (2 * range); }

double chance_of_filling(double used, double range) {
  return (used >= range ? kFillsRange : 0) + (1 - kFillsRange) * any_magnitude(used, range);
}

double chance_of_using(double used, double parent) {
  const double top = kNearlyAll * parent;
  return (used >= parent ? kUsesAll : 0) + (used >= parent - top ? kUsesNearlyAll / (top + 1) : 0) +
         (1 - kUsesAll - kUsesNearlyAll) * (any_magnitude(used, parent) + 1 / parent) / 2;
}

// About how many of a column's distinct whole numbers lie in low..high.  They are taken to be
// spread evenly on either side of their mean.
double count_between(const Profile& profile, double low, double high) {
  const auto min = static_cast<double>(profile.whole_min);
  const auto max = static_cast<double>(profile.whole_max);
  const auto count = static_cast<double>(profile.whole_distinct);
  const auto share = [&](double from, double to) {
    return std::max(0.0, std::min(to, high) - std::max(from, low) + 1) / (to - from + 1);
  };
  if (max <= min) return count * share(min, max);
  const double mean = std::floor(static_cast<double>(profile.whole_sum) / count);
  const double below = std::min(count * (max - mean) / (max - min), mean - min + 1);
  return below * share(min, mean) + (count - below) * share(std::min(mean + 1, max), max);
}

void weigh_whole_numbers(const Profile& dep, const Profile& ref, Surprise& surprise) {
  const auto low = static_cast<double>(std::max(dep.whole_min, ref.whole_min));
  const auto high = std::max(low, static_cast<double>(std::min(dep.whole_max, ref.whole_max)));
  const double range = high - low + 1;
  const auto parent = static_cast<double>(ref.distinct);
  const double used = std::min(surprise.matched, range);
  const bool is_first = dep.whole_min <= ref.whole_min;
  const bool is_whole = is_first && dep.whole_max >= ref.whole_max;
  const double stretch =
      is_whole ? parent : std::clamp(std::round(count_between(ref, low, high)), used, parent);

  const bool counts_from_one = low == 0 || low == 1;
  const double start =
      counts_from_one ? kStartsAtOne : (1 - kStartsAtOne) / (kMagnitudes * std::abs(low));
  const double by_chance =
      std::log(start * chance_of_range(range) * chance_of_filling(used, range));

  const double inner_choices = log_choose(stretch - 2, used - 2);
  const double as_sample = std::log(kSamplesWholeParent * chance_of_using(used, parent)) +
                           inner_choices - log_choose(parent, used);
  const double as_stretch =
      std::log((1 - kSamplesWholeParent) *
               ((is_first ? kStretchIsFirst : 0) + (1 - kStretchIsFirst) / parent) *
               any_magnitude(stretch, parent) * chance_of_filling(used, stretch));

  surprise.is_ordered = true;
  surprise.starts_low = is_first || counts_from_one;
  surprise.huddles = surprise.starts_low && 4 * stretch <= parent;
  surprise.extent = log_sum(as_sample, as_stretch) - by_chance;
  surprise.hits = std::min(log_choose(range - 2, used - 2) - inner_choices,
                           kIndependentHits * std::log(std::max(1.0, range / stretch)));
  // A column that runs past the parent's end fills it without any coincidence.
  if (dep.whole_max > ref.whole_max) surprise.extent = std::min(surprise.extent, 0.0);
}

}  // namespace

double matched_values(const engine::Counts& counts, std::uint64_t placeholder_rows) {
  const double values = static_cast<double>(counts.dep_distinct) - (placeholder_rows > 0 ? 1 : 0);
  const auto orphans = static_cast<double>(counts.violations - placeholder_rows);
  // At the least, every orphan has a value of its own.  Where that cannot be, orphans repeat.
  const double matched = values > orphans ? values - orphans : std::floor(values / 2);
  return std::max(1.0, std::min(matched, static_cast<double>(counts.ref_distinct)));
}

Surprise surprise_of(const Profile& dep, const Profile& ref, bool is_uuid, std::uint64_t violations,
                     std::uint64_t placeholder_rows) {
  Surprise surprise;
  surprise.is_uuid = is_uuid;
  surprise.matched = matched_values(
      {.violations = violations, .dep_distinct = dep.distinct, .ref_distinct = ref.distinct},
      placeholder_rows);
  if (2 * dep.whole_distinct > std::min(dep.distinct, ref.distinct) && ref.whole_distinct > 0) {
    weigh_whole_numbers(dep, ref, surprise);
  } else {
    surprise.hits = surprise.matched * (is_uuid ? weight::kPerUuid : weight::kPerText);
  }
  return surprise;
}

bool is_unbroken(const Profile& profile) {
  return profile.whole_distinct == profile.distinct && profile.distinct > 0 &&
         static_cast<double>(profile.whole_max) - static_cast<double>(profile.whole_min) <
             static_cast<double>(profile.distinct);
}

bool is_sparse(const Profile& profile) {
  return static_cast<double>(profile.whole_max) - static_cast<double>(profile.whole_min) >
         kSparse * static_cast<double>(profile.distinct);
}

double damped(double evidence) {
  if (evidence <= weight::kPlainEvidence) return std::max(evidence, weight::kEvidenceFloor);
  return weight::kPlainEvidence +
         weight::kDamping * std::log1p((evidence - weight::kPlainEvidence) / weight::kDamping);
}

}  // namespace spind::rank
