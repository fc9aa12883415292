#include "pg/index/json_values.h"

#include <map>
#include <optional>

#include "pg/datums.h"
#include "pg/index/sketch_table.h"
#include "pg/read/encoder.h"
#include "pg/spi.h"

extern "C" {
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/json.h"
}

namespace spind::pg {
namespace {

// Reads dates and times as to_jsonb() and most programs write them.  The server's own input
// functions would take far more, but say no only by raising an error.
class IsoReader {
 public:
  explicit IsoReader(std::string_view text) : left_(text) {}

  std::optional<Parameter> read() {
    const bool has_date = left_.size() > 4 && left_[4] == '-';
    int64 moment = has_date ? date() : time();
    if (has_date && skip("T ")) moment += time();
    const bool has_zone = has_date && !left_.empty();
    if (has_zone && !skip("Z")) moment -= offset();
    if (has_failed_ || !left_.empty()) return std::nullopt;
    const Oid type = has_zone ? TIMESTAMPTZOID : has_date ? TIMESTAMPOID : TIMEOID;
    return Parameter{type, Int64GetDatum(moment)};
  }

 private:
  bool skip(std::string_view any_of) {
    const bool is_there = !left_.empty() && any_of.find(left_[0]) != std::string_view::npos;
    if (is_there) left_.remove_prefix(1);
    return is_there;
  }

  [[nodiscard]] bool is_at_digit() const {
    return !left_.empty() && left_[0] >= '0' && left_[0] <= '9';
  }

  int number(int digits, std::string_view after = "") {
    if (!after.empty() && !skip(after)) has_failed_ = true;
    int value = 0;
    for (; digits > 0 && is_at_digit(); --digits, left_.remove_prefix(1)) {
      value = 10 * value + left_[0] - '0';
    }
    if (digits > 0) has_failed_ = true;
    return value;
  }

  int64 date() {
    const int year = number(4);
    const int month = number(2, "-");
    return (date2j(year, month, number(2, "-")) - POSTGRES_EPOCH_JDATE) * USECS_PER_DAY;
  }

  int64 time() {
    int64 time = number(2) * USECS_PER_HOUR;
    time += number(2, ":") * USECS_PER_MINUTE;
    if (skip(":")) time += number(2) * USECS_PER_SEC;
    if (!skip(".")) return time;
    for (int64 unit = USECS_PER_SEC / 10; is_at_digit(); unit /= 10) time += number(1) * unit;
    return time;
  }

  int64 offset() {
    const int sign = left_[0] == '-' ? -1 : 1;
    int64 offset = number(2, "+-") * USECS_PER_HOUR;
    if (skip(":") || is_at_digit()) offset += number(2) * USECS_PER_MINUTE;
    return sign * offset;
  }

  std::string_view left_;
  bool has_failed_ = false;
};

// One with no zone may also be meant in the session's.
std::vector<Parameter> moments_in(std::string_view text) {
  const std::optional<Parameter> moment = IsoReader(text).read();
  if (!moment) return {};
  if (moment->type != TIMESTAMPOID) return {*moment};
  return {*moment, {TIMESTAMPTZOID, guarded([&] {
                      return DirectFunctionCall1(timestamp_timestamptz, moment->value);
                    })}};
}

search::Summary sketch_values(Oid type, std::span<const Datum> values) {
  ServerTypes types;
  const Encoding encoding = with_lasting_class(
      app::ValueClasses(types, Compare::kValue).encoding_for(type, InvalidOid).value());
  const engine::TokenMaker maker(search::kTokenSeed);
  std::vector<engine::Token> tokens(values.size());
  std::vector<double> numbers(values.size());
  guarded([&] {
    Encoder encoder(encoding, maker);
    for (std::size_t i = 0; i < values.size(); ++i) {
      tokens[i] = encoder.encode_value(values[i]);
      if (type != NUMERICOID) continue;
      numbers[i] = DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, values[i]));
    }
  });
  search::Sketcher sketcher(encoding.value_class, search::kExampleHashes);
  sketcher.add(tokens, numbers.data());
  return sketcher.finish();
}

}  // namespace

std::vector<search::Summary> readings_of(std::span<const JsonbValue> values) {
  std::map<Oid, std::vector<Datum>> by_type;
  bool is_padded = false;
  for (const JsonbValue& value : values) {
    if (value.type == jbvNumeric) by_type[NUMERICOID].push_back(NumericGetDatum(value.val.numeric));
    if (value.type == jbvBool) by_type[BOOLOID].push_back(BoolGetDatum(value.val.boolean));
    if (value.type != jbvString) continue;
    const std::string_view text = string_in(value);
    by_type[TEXTOID].push_back(text_datum(text));
    if (text.starts_with("\\x") && text.size() % 2 == 0 &&
        text.find_first_not_of("0123456789abcdef", 2) == std::string_view::npos) {
      const std::string hex(text);
      by_type[BYTEAOID].push_back(
          guarded([&] { return DirectFunctionCall1(byteain, CStringGetDatum(hex.c_str())); }));
    }
    is_padded = is_padded || text.ends_with(' ');
    for (const Parameter& moment : moments_in(text)) by_type[moment.type].push_back(moment.value);
  }
  if (is_padded) by_type[BPCHAROID] = by_type[TEXTOID];
  std::vector<search::Summary> readings;
  readings.reserve(by_type.size());
  for (const auto& [type, datums] : by_type) readings.push_back(sketch_values(type, datums));
  return readings;
}

search::Strings spellings_of(const JsonbValue& value) {
  if (value.type == jbvNull) return {};
  if (value.type == jbvBool) return {value.val.boolean ? "true" : "false"};
  const std::string text(value.type == jbvString ? string_in(value) : guarded([&] {
    return value.type == jbvNumeric ? numeric_normalize(value.val.numeric)
                                    : JsonbToCString(nullptr, value.val.binary.data, 0);
  }));
  search::Strings spellings{text};
  for (const Parameter& moment : moments_in(text)) {
    spellings.emplace_back(
        guarded([&] { return JsonEncodeDateTime(nullptr, moment.value, moment.type, nullptr); }));
  }
  return spellings;
}

}  // namespace spind::pg
