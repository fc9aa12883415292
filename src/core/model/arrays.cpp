#include "core/model/arrays.h"

namespace spind::model {

std::string array_literal(const Strings& elements) {
  const auto spell = [](const std::string& element) {
    const bool is_plain = !element.empty() && lower_case(element) != "null" &&
                          element.find_first_of("{},\"\\ \t\n\r\v\f") == std::string::npos;
    return is_plain ? element : '"' + replaced(replaced(element, "\\", "\\\\"), "\"", "\\\"") + '"';
  };
  return '{' + join(spell_each(elements, spell), ",") + '}';
}

Strings array_elements(std::string_view literal) {
  Strings elements;
  for (std::size_t at = literal.find('{') + 1; at + 1 < literal.size(); ++at) {
    std::string& element = elements.emplace_back();
    for (bool is_quoted = false; at + 1 < literal.size() && (is_quoted || literal[at] != ',');
         ++at) {
      if (literal[at] == '"') {
        is_quoted = !is_quoted;
      } else {
        element += literal[literal[at] == '\\' ? ++at : at];
      }
    }
  }
  return elements;
}

}  // namespace spind::model
