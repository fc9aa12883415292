#include "client/read/decoder.h"

#include "core/app/scan/tokens.h"

namespace spind::client {

using app::Method;
using engine::Token;
using engine::TokenMaker;

Token Decoder::token_of(std::string_view field) {
  const engine::ClassId value_class = encoding_.value_class;
  Wire value(field);
  switch (encoding_.method) {
    case Method::kInt16:
      return engine::whole_token(value.number<std::int16_t>());
    case Method::kInt32:
      return engine::whole_token(value.number<std::int32_t>());
    case Method::kInt64:
      return engine::whole_token(value.number<std::int64_t>());
    case Method::kOid:
      return engine::whole_token(value.number<std::uint32_t>());
    case Method::kNumeric:
      return numeric(value);
    case Method::kFloat4:
    case Method::kFloat8: {
      constexpr std::size_t kLongestFloat = 25;
      const bool is_float = !field.empty() && field.size() <= kLongestFloat &&
                            field.find_first_not_of("0123456789.e+-NaInfity") == field.npos;
      return is_float ? maker_->printed_number(field) : throw Garbled{};
    }
    case Method::kUuid: {
      engine::Uuid uuid;
      std::memcpy(uuid.data(), value.bytes(uuid.size()).data(), uuid.size());
      return app::uuid_token(*maker_, uuid, speller_);
    }
    case Method::kDate:
      return TokenMaker::scalar(value_class, value.number<std::int32_t>());
    case Method::kTimestamp:
      return app::timestamp_token(*maker_, value_class, value.number<std::int64_t>());
    case Method::kBoolean:
      return TokenMaker::scalar(value_class, value.number<std::uint8_t>());
    case Method::kScalar:
      return TokenMaker::scalar(value_class, value.number<std::int64_t>());
    case Method::kInterval: {
      const auto microseconds = value.number<std::int64_t>();
      const auto days = value.number<std::int32_t>();
      return app::interval_token(*maker_, value_class, value.number<std::int32_t>(), days,
                                 microseconds);
    }
    case Method::kBlankPadded:
      if (encoding_.collation == 0) field = app::without_padding(field);
      break;
    default:
      break;
  }
  return value_class == engine::kTextClass ? app::text_token(*maker_, field, speller_)
                                           : maker_->bytes(value_class, field);
}

Token Decoder::numeric(Wire value) {
  digits_.resize(value.number<std::uint16_t>());
  const auto weight = value.number<std::int16_t>();
  const auto sign = value.number<std::uint16_t>();
  value.number<std::int16_t>();  // the scale
  if (const char* special = app::special_numeric(sign)) return maker_->printed_number(special);
  for (std::int16_t& digit : digits_) digit = value.number<std::int16_t>();
  return maker_->decimal({sign != 0, weight, digits_});
}

Token Decoder::token_of_decimal(std::string_view printed) {
  if (encoding_.method != Method::kNumeric) return maker_->text(printed);
  constexpr std::array<int, 4> kPlaceValues{1000, 100, 10, 1};
  const bool is_negative = printed.starts_with('-');
  printed.remove_prefix(is_negative ? 1 : 0);
  const std::size_t whole_digits = std::min(printed.find('.'), printed.size());
  const std::size_t groups = (whole_digits + 3) / 4;
  digits_.assign(printed.size() / 4 + 2, 0);
  std::size_t place = 4 * groups - whole_digits;
  for (const char digit : printed) {
    if (digit == '.') continue;
    std::int16_t& group = digits_[place / 4];
    group = static_cast<std::int16_t>(group + (digit - '0') * kPlaceValues[place++ % 4]);
  }
  return maker_->decimal({is_negative, static_cast<int>(groups) - 1, digits_});
}

}  // namespace spind::client
