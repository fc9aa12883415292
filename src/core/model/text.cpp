#include "core/model/text.h"

#include <algorithm>

namespace spind::model {

std::string subst(std::string_view pattern, std::initializer_list<Spelled> values) {
  std::string text;
  std::size_t next = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '%' || pattern.at(++at) == '%') {
      text += pattern[at];
    } else {
      text += values.begin()[pattern[at] == 's' ? next++ : pattern[at] - '1'].text;
    }
  }
  return text;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (!part.empty()) text.append(text.empty() ? "" : separator).append(part);
  }
  return text;
}

std::string replaced(std::string_view text, std::string_view old_part, std::string_view new_part) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(old_part)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(new_part);
    text.remove_prefix(at + old_part.size());
  }
  return result.append(text);
}

std::string_view trimmed(std::string_view text, std::string_view blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string as_keyword(std::string_view typed) {
  std::string keyword;
  for (const char letter : lower_case(trimmed(typed))) {
    const bool is_gap = letter == ' ' || letter == '-' || letter == '_';
    if (!is_gap || !keyword.ends_with('_')) keyword += is_gap ? '_' : letter;
  }
  return keyword;
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return subst("%s %s", count, count == 1 ? one : many);
}

std::string four_hex_digits(unsigned code) {
  std::string digits;
  for (const unsigned shift : {12, 8, 4, 0}) digits += "0123456789abcdef"[(code >> shift) & 15U];
  return digits;
}

// Reads the same under either setting of standard_conforming_strings.
std::string sql_literal(std::string_view text) {
  return (text.find('\\') == std::string_view::npos ? "'" : "E'") +
         replaced(replaced(text, "\\", "\\\\"), "'", "''") + '\'';
}

}  // namespace spind::model
