// What the index keeps of a column's values.
//
// A sample is a bottom-k MinHash: the lowest hashes of the distinct values.  Two samples know all
// about the hashes below the lower of their limits, which is what makes them comparable whatever
// the sizes of their columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "core/engine/model.h"
#include "core/engine/token.h"

namespace spind::search {

using engine::ClassId;
using Hash = std::uint32_t;

// Stored hashes must agree from one call to the next, so all tokens are made with this seed.
inline constexpr std::uint64_t kTokenSeed = 0x7370696E64;
// Beyond those of the engine, a stored class is the OID of a type or of a collation.
inline constexpr ClassId kBooleanClass = 16;
inline constexpr std::size_t kMostHashes = 65536;
inline constexpr std::size_t kMostSampledNumbers = 10000;
inline constexpr std::size_t kMostSteps = 256;

struct Sample {
  std::vector<Hash> hashes;  // ascending
  bool is_complete = true;   // no value was left out

  [[nodiscard]] Hash limit() const {
    return is_complete || hashes.empty() ? std::numeric_limits<Hash>::max() : hashes.back();
  }
  [[nodiscard]] double distinct() const;
  [[nodiscard]] Sample lowest(std::size_t count) const;
};

// Of one sample's hashes, those that another can answer for, and those that it has.
struct Overlap {
  std::size_t tested = 0;
  std::size_t found = 0;
};
Overlap overlap(const Sample& of, const Sample& in);

// The Jaccard similarity.
double resemblance(const Sample& a, const Sample& b);

// Samples a stream of hashes in memory that is proportional to the capacity.
class Sampler {
 public:
  explicit Sampler(std::size_t capacity) : capacity_(capacity) {}

  void add(Hash hash);
  // Afterwards it samples the union.
  void add(const Sample& sample);
  [[nodiscard]] Sample finish() const;

 private:
  void make_room();
  void insert(Hash hash);

  std::size_t capacity_;
  std::vector<Hash> slots_;  // open addressing; zero is empty
  std::size_t size_ = 0;
  Hash limit_ = std::numeric_limits<Hash>::max();
};

// A distribution function: shares[i] of the numbers are at most values[i].
struct Histogram {
  std::vector<double> values;
  std::vector<float> shares;

  auto operator<=>(const Histogram&) const = default;
  static auto members(auto& self) { return std::tie(self.values, self.shares); }
};

// Exact up to kMostSteps distinct numbers, and off by less than 1 / kMostSteps beyond.
Histogram histogram_of(std::vector<double> numbers);

// The Kolmogorov-Smirnov distance.  Stops early, with some result above `enough`.
double distance(const Histogram& a, const Histogram& b, double enough = 1);

struct Range {
  double low = 0;
  double high = 0;
  bool is_whole = false;
};

// The few facts about a column that are read before its sketch is.
struct Outline {
  ClassId value_class = engine::kTextClass;
  std::uint64_t rows = 0;  // that have a value
  double distinct = 0;
  // For numbers, and for text that spells only whole ones.
  std::optional<Range> range;

  // Beyond a few thousand values the count is an estimate.
  [[nodiscard]] bool is_unique() const {
    return rows > 0 && distinct >= static_cast<double>(rows) * (distinct < 10000 ? 1 : 0.98);
  }
};

struct Sketch {
  Sample sample;
  Histogram histogram;  // empty unless the class is that of numbers
};

struct Summary {
  Outline outline;
  Sketch sketch;
};

// Whether a token of the number class is a fingerprint, from which the number cannot be read.
constexpr bool hides_number(engine::Token token) {
  return (token.high & engine::kTopBit) != 0 && token != engine::kNullToken;
}

class Sketcher {
 public:
  Sketcher(ClassId value_class, std::size_t capacity);

  // numbers[i] is looked at only in the number class, and only if tokens[i] hides its number.
  void add(std::span<const engine::Token> tokens, const double* numbers);
  [[nodiscard]] Summary finish() const;

 private:
  void add_number(double number, bool is_whole);

  Outline outline_;
  Sampler sampler_;
  bool has_other_text_ = false;
  std::size_t most_numbers_;
  std::uint64_t numbers_seen_ = 0;
  std::vector<double> numbers_;
};

}  // namespace spind::search
