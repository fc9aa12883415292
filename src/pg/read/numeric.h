// Reads a numeric in its stored form, which pg_upgrade keeps from ever changing.  The server has no
// function that yields the digits without printing them.
//
//   short    | 1 0 sign scale:6 weight:7 | digits ...
//   long     | 0 sign scale:14 | weight:16 | digits ...
//   special  | 1 1 which:2 0:12 |
//
// Each digit is an int16 in base 10000.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "engine/key_maker.h"
#include "pg/server.h"

namespace spind::pg {

// `stored` is the datum without its varlena header, at any alignment.  Can raise errors.
inline engine::Key numeric_key(const engine::KeyMaker& maker, std::string_view stored) {
  const auto take = [&stored] {
    std::uint16_t word = 0;
    std::memcpy(&word, stored.data(), sizeof word);
    stored.remove_prefix(sizeof word);
    return word;
  };
  const std::uint16_t header = take();
  engine::Decimal value;
  switch (header >> 14) {
    case 3:
      return maker.printed_number(header == 0xD000   ? "Infinity"
                                  : header == 0xF000 ? "-Infinity"
                                                     : "NaN");
    case 2:
      value.negative = (header & 0x2000) != 0;
      value.weight = (header & 0x3F) - (header & 0x40);
      break;
    default:
      value.negative = (header & 0x4000) != 0;
      value.weight = static_cast<std::int16_t>(take());
  }

  std::array<std::int16_t, 16> few;  // NOLINT(*-member-init)
  const std::size_t count = stored.size() / sizeof(std::int16_t);
  auto* digits =
      count <= few.size() ? few.data() : static_cast<std::int16_t*>(palloc(stored.size()));
  for (std::size_t i = 0; i < count; ++i) digits[i] = static_cast<std::int16_t>(take());
  value.digits = {digits, count};
  return maker.decimal(value);
}

}  // namespace spind::pg
