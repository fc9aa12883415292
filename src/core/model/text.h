// Putting text together.  Text is in the database's encoding, in which no byte of a longer
// character looks like ASCII.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace spind::model {

using Strings = std::vector<std::string>;

struct Spelled {
  Spelled(std::string_view given) : text(given) {}  // NOLINT(google-explicit-constructor)
  Spelled(std::integral auto given)                 // NOLINT(google-explicit-constructor)
      : text(std::to_string(given)) {}

  std::string text;
};

std::string subst(std::string_view pattern, std::initializer_list<Spelled> values);

// "%s" stands for the next value, "%1" to "%9" for that one, and "%%" for a percent sign.
template <typename... Values>
std::string subst(std::string_view pattern, const Values&... values) {
  return subst(pattern, {Spelled(values)...});
}

// Leaves out the empty parts.
std::string join(const Strings& parts, std::string_view separator);
std::string replaced(std::string_view text, std::string_view old_part, std::string_view new_part);
std::string_view trimmed(std::string_view text, std::string_view blanks = " \t\r\n");
std::string lower_case(std::string_view text);
// A choice as people type it, such as " Set-Null", in the form set_null.
std::string as_keyword(std::string_view typed);

// "1 table", "2 tables".
std::string counted(std::size_t count, std::string_view one, std::string_view many);

std::string four_hex_digits(unsigned code);
std::string sql_literal(std::string_view text);

template <typename Range, typename Spell>
Strings spell_each(const Range& items, Spell spell) {
  Strings texts;
  for (const auto& item : items) texts.emplace_back(spell(item));
  return texts;
}

}  // namespace spind::model
