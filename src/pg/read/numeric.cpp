#include "pg/read/numeric.h"

#include "core/app/scan/tokens.h"
#include "pg/server.h"

namespace spind::pg {

std::size_t printed_digits(std::string_view stored) {
  const std::uint16_t header = numeric_word(stored, 0);
  if (header >= 0xC000) return 0;
  const bool is_short = is_short_numeric(header);
  const int weight =
      is_short ? weight_of_short(header) : static_cast<std::int16_t>(numeric_word(stored, 1));
  const int scale = is_short ? header >> 7 & 0x3F : header & 0x3FFF;
  return static_cast<std::size_t>(4 * std::max(weight + 1, 0)) + static_cast<std::size_t>(scale);
}

engine::Token any_numeric_token(const engine::TokenMaker& maker, std::string_view stored) {
  const std::uint16_t header = numeric_word(stored, 0);
  if (const char* special = app::special_numeric(header)) return maker.printed_number(special);

  engine::Decimal value;
  if (is_short_numeric(header)) {
    value.negative = is_negative_short(header);
    value.weight = weight_of_short(header);
    stored.remove_prefix(sizeof header);
  } else {
    value.negative = (header & 0x4000) != 0;
    value.weight = static_cast<std::int16_t>(numeric_word(stored, 1));
    stored.remove_prefix(2 * sizeof header);
  }
  void* aligned = std::memcpy(palloc(stored.size()), stored.data(), stored.size());
  value.digits = {static_cast<std::int16_t*>(aligned), stored.size() / sizeof(std::int16_t)};
  const engine::Token token = maker.decimal(value);
  pfree(aligned);
  return token;
}

}  // namespace spind::pg
