// Writes a flat JSON object.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spind::pg {

class JsonObject {
 public:
  // `json` is a JSON value already.
  void add_literal(const char* name, std::string_view json);
  void add_number(const char* name, double value);
  void add_string(const char* name, const char* value);
  void add_strings(const char* name, const std::vector<std::string>& values);

  [[nodiscard]] std::string text() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

}  // namespace spind::pg
