// Turns values into keys, so that two keys are equal exactly when their values are.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/key.h"
#include "engine/model.h"

namespace spind::engine {

// digits[0] * 10000^weight + digits[1] * 10000^(weight - 1) + ..., as in PostgreSQL's numeric.
struct Decimal {
  bool negative = false;
  int weight = 0;
  std::span<const std::int16_t> digits;
};

using Uuid = std::array<unsigned char, 16>;

class KeyMaker {
 public:
  explicit KeyMaker(std::uint64_t seed);

  // Text that spells a bigint or a uuid gets the key of that number or uuid.  Only the one plain
  // spelling does, so different texts still have different keys.
  [[nodiscard]] Key text(std::string_view value) const;
  [[nodiscard]] Key uuid(const Uuid& value) const;
  [[nodiscard]] Key decimal(Decimal value) const;
  // A float as it prints: "-1.5e+20", "0.25", "NaN", "Infinity" or "-Infinity".
  [[nodiscard]] Key printed_number(std::string_view printed) const;
  // A value of any other class, by its canonical bytes.
  [[nodiscard]] Key bytes(ClassId value_class, std::string_view value) const;
  // A value of a class that fits 64 bits.
  [[nodiscard]] static Key scalar(ClassId value_class, std::int64_t value) {
    return {whole_key(value).low, kFirstScalarTag + value_class};
  }

 private:
  static constexpr std::uint64_t kFirstScalarTag = 64;

  [[nodiscard]] Key long_decimal(Decimal value) const;

  std::uint64_t seed_;
  std::uint64_t text_seed_;
  std::uint64_t uuid_seed_;
};

}  // namespace spind::engine
