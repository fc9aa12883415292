// The tokens of PostgreSQL's values, from the parts that both its stored and its binary form have.
// Nothing here throws.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "core/app/scan/speller.h"
#include "core/app/settings.h"
#include "core/engine/token_maker.h"

namespace spind::app {

inline constexpr std::int64_t kMicrosecondsPerDay = 86'400'000'000;

// Tokens are made under these settings, as some come from how a value prints.
inline constexpr std::array<Setting, 10> kFixedPrinting{{kSafeSearchPath,
                                                         {"DateStyle", "ISO, MDY"},
                                                         {"IntervalStyle", "postgres"},
                                                         {"TimeZone", "UTC"},
                                                         {"extra_float_digits", "1"},
                                                         {"bytea_output", "hex"},
                                                         {"lc_monetary", "C"},
                                                         {"lc_numeric", "C"},
                                                         {"lc_time", "C"},
                                                         {"quote_all_identifiers", "off"}}};

// How a numeric with this header or sign prints, if it is no number.
constexpr const char* special_numeric(std::uint16_t header) {
  if (header == 0xD000) return "Infinity";
  if (header == 0xF000) return "-Infinity";
  return header >= 0xC000 ? "NaN" : nullptr;
}

template <typename T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Eight bytes at a time, as a loop over blanks would mispredict its end for every value.
inline std::string_view without_padding(std::string_view value) {
  constexpr std::uint64_t kBlanks = 0x2020202020202020;
  for (std::uint64_t tail = 0; value.size() >= sizeof tail; value.remove_suffix(sizeof tail)) {
    std::memcpy(&tail, &value[value.size() - sizeof tail], sizeof tail);
    if (tail == kBlanks) continue;
    const int bits = std::endian::native == std::endian::little ? std::countl_zero(tail ^ kBlanks)
                                                                : std::countr_zero(tail ^ kBlanks);
    value.remove_suffix(static_cast<std::size_t>(bits) / 8);
    return value;
  }
  while (value.ends_with(' ')) value.remove_suffix(1);
  return value;
}

// The speller may be null.
[[gnu::always_inline]] inline engine::Token text_token(const engine::TokenMaker& maker,
                                                       std::string_view value, Speller* speller) {
  const engine::Token token = maker.text(value);
  if (engine::is_fingerprint(token) && speller != nullptr && speller->wants(token)) {
    speller->add(token, value);
  }
  return token;
}

inline engine::Token uuid_token(const engine::TokenMaker& maker, const engine::Uuid& value,
                                Speller* speller) {
  const engine::Token token = maker.uuid(value);
  if (speller != nullptr && speller->wants(token)) speller->add(token, value);
  return token;
}

// Midnight has its date's token, which keeps dates dense.  The few moments whose own number could
// be taken for a date are fingerprinted.  In both types the least and the most are infinite.
inline engine::Token timestamp_token(const engine::TokenMaker& maker, engine::ClassId value_class,
                                     std::int64_t moment) {
  using Dates = std::numeric_limits<std::int32_t>;
  using Moments = std::numeric_limits<std::int64_t>;
  const auto scalar = [&](std::int64_t number) {
    return engine::TokenMaker::scalar(value_class, number);
  };
  if (moment == Moments::min()) return scalar(Dates::min());
  if (moment == Moments::max()) return scalar(Dates::max());
  if (moment % kMicrosecondsPerDay == 0) return scalar(moment / kMicrosecondsPerDay);
  const bool is_like_date = moment >= Dates::min() && moment <= Dates::max();
  return is_like_date ? maker.bytes(value_class, bytes_of(moment)) : scalar(moment);
}

// As interval_eq, with 30 days to a month and 24 hours to a day.
inline engine::Token interval_token(const engine::TokenMaker& maker, engine::ClassId value_class,
                                    std::int64_t months, std::int64_t days,
                                    std::int64_t microseconds) {
  __extension__ const __int128 all_days = months * 30 + days;
  return maker.bytes(value_class, bytes_of(all_days * kMicrosecondsPerDay + microseconds));
}

// Only a collation's hash function sees which strings it takes to be equal.  It yields 64 bits, so
// a token is made of two hashes, with the two words of this for their seeds.
inline engine::Token collation_seeds(const engine::TokenMaker& maker, engine::ClassId value_class) {
  return maker.bytes(value_class, {});
}

}  // namespace spind::app
