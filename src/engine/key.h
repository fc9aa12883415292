// The fixed-width key that stands for a value in everything that is sorted, merged or compared.
//
//   high                     low
//   0                        a whole number, its sign bit flipped so that keys sort as numbers
//   1 to 63                  the digits of a short decimal; high says where its point is
//   64                       a text of up to seven bytes, and its length
//   64 + class               a value of another class that fits 64 bits, such as a timestamp
//   top bit set              the two words together are a 127-bit fingerprint
//   all ones                 null, which therefore sorts last
#pragma once

#include <cstdint>

namespace spind::engine {

__extension__ using Uint128 = unsigned __int128;

// No member initializers: large arrays of keys are allocated without being touched.
struct Key {
  std::uint64_t low;
  std::uint64_t high;

  [[nodiscard]] constexpr Uint128 number() const { return (Uint128{high} << 64) | low; }

  friend constexpr bool operator==(Key a, Key b) {
    return ((a.low ^ b.low) | (a.high ^ b.high)) == 0;
  }
  friend constexpr bool operator<(Key a, Key b) { return a.number() < b.number(); }
  friend constexpr bool operator<=(Key a, Key b) { return a.number() <= b.number(); }
  friend constexpr Key operator^(Key a, Key b) { return {a.low ^ b.low, a.high ^ b.high}; }
};

inline constexpr std::uint64_t kTopBit = std::uint64_t{1} << 63;
inline constexpr Key kLowestKey{0, 0};
inline constexpr Key kNullKey{~std::uint64_t{0}, ~std::uint64_t{0}};

constexpr Key key_of_number(Uint128 number) {
  return {static_cast<std::uint64_t>(number), static_cast<std::uint64_t>(number >> 64)};
}

constexpr Key whole_key(std::int64_t value) {
  return {static_cast<std::uint64_t>(value) ^ kTopBit, 0};
}
constexpr bool is_whole(Key key) { return key.high == 0; }
constexpr bool is_fingerprint(Key key) { return key.high >= kTopBit && key != kNullKey; }
constexpr std::int64_t whole_value(Key key) { return static_cast<std::int64_t>(key.low ^ kTopBit); }

// Spreads a key over 64 bits, the top ones best, for hash tables.  Keys stay the arbiter.
constexpr std::uint64_t scatter(Key key) { return (key.low ^ key.high) * 0x9E3779B97F4A7C15U; }

// The keys from first to last, both included.
struct KeyRange {
  Key first = kLowestKey;
  Key last = kNullKey;

  [[nodiscard]] bool overlaps(const KeyRange& other) const {
    return first <= other.last && other.first <= last;
  }
};

}  // namespace spind::engine
