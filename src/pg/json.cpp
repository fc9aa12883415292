#include "pg/json.h"

#include <array>

#include "pg/guard.h"

extern "C" {
#include "common/shortest_dec.h"
#include "utils/json.h"
}

namespace spind::pg {
namespace {

std::string json_string(const char* value) {
  return guarded([&] {
    StringInfo escaped = makeStringInfo();
    escape_json(escaped, value);
    return escaped->data;
  });
}

}  // namespace

void JsonObject::add_literal(const char* name, std::string_view json) {
  if (!members_.empty()) members_ += ',';
  members_.append(json_string(name)).append(":").append(json);
}

void JsonObject::add_number(const char* name, double value) {
  std::array<char, DOUBLE_SHORTEST_DECIMAL_LEN> digits{};
  double_to_shortest_decimal_buf(value, digits.data());
  add_literal(name, digits.data());
}

void JsonObject::add_string(const char* name, const char* value) {
  add_literal(name, json_string(value));
}

void JsonObject::add_strings(const char* name, const std::vector<std::string>& values) {
  std::string list;
  for (const std::string& value : values)
    list += (list.empty() ? "" : ",") + json_string(value.c_str());
  add_literal(name, '[' + list + ']');
}

}  // namespace spind::pg
