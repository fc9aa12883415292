// Makes the tokens of one column's values, from the fields that Statements::copy() yields.
#pragma once

#include <bit>
#include <concepts>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "core/app/scan/encoding.h"
#include "core/app/scan/speller.h"

namespace spind::client {

// A value does not fit its type, which must have changed since the snapshot.
struct Garbled {};

// Bytes in PostgreSQL's binary format, which are taken from left to right.
class Wire {
 public:
  explicit Wire(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(std::size_t size) {
    if (size > rest_.size()) throw Garbled{};
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }
  template <std::integral Number>
  Number number() {
    std::array<unsigned char, sizeof(Number)> raw;  // NOLINT(*-member-init)
    std::memcpy(raw.data(), bytes(raw.size()).data(), raw.size());
    return [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
      return static_cast<Number>(((std::uint64_t{raw[kAt]} << 8 * (raw.size() - 1 - kAt)) | ...));
    }
    (std::make_index_sequence<sizeof(Number)>());
  }
  // Of a row or an array.  Nothing for a null.
  std::optional<std::string_view> field() {
    const auto size = number<std::int32_t>();
    return size < 0 ? std::nullopt : std::optional(bytes(static_cast<std::size_t>(size)));
  }

 private:
  std::string_view rest_;
};

class Decoder {
 public:
  // The speller may be null.
  Decoder(const app::Encoding& encoding, const engine::TokenMaker& maker, app::Speller* speller)
      : encoding_(encoding), maker_(&maker), speller_(speller) {}

  engine::Token token_of(std::string_view field);
  // A number as jsonb prints it, which has no exponent.
  engine::Token token_of_decimal(std::string_view printed);

 private:
  engine::Token numeric(Wire value);

  app::Encoding encoding_;
  const engine::TokenMaker* maker_;
  app::Speller* speller_;
  std::vector<std::int16_t> digits_;
};

}  // namespace spind::client
