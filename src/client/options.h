// The command line, split into options and words.  The core judges what the values mean.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/text.h"

namespace spind::client {

using namespace model;

struct Options {
  struct Given {
    std::string name;   // the long one
    std::string value;  // "true" for an option that takes none
  };

  std::string command;
  Strings arguments;
  std::vector<Given> given;

  // The last value of an option, if it was given.
  [[nodiscard]] const char* value(std::string_view name, const char* otherwise = nullptr) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] std::optional<std::int32_t> count(std::string_view name) const;
  [[nodiscard]] Strings values(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return value(name) != nullptr; }
  [[nodiscard]] const char* argument(size_t place) const;
  [[nodiscard]] std::string format() const { return lower_case(value("format", "text")); }
  // Those of --schema, and the arguments.
  [[nodiscard]] Strings schemas() const;

  // Refuses options other than those of every command and these, which spaces separate.
  void allow_only(std::string_view names) const;
};

Options parse_options(int argc, char** argv);

[[noreturn]] void fail_usage(const std::string& message);

bool is_whole_number(std::string_view word);

// Nothing unless it is one, and fits.
template <typename Number>
std::optional<Number> whole_number(std::string_view word) {
  Number number = 0;
  const bool fits = std::from_chars(word.begin(), word.end(), number).ec == std::errc();
  return fits && is_whole_number(word) ? std::optional(number) : std::nullopt;
}

// Splits `Shop."Order"` at its dot, and folds case as SQL does.
Strings split_name(std::string_view name);
// Splits `a, "b,c"` at its commas.  Parentheses may enclose the list.
Strings split_columns(std::string_view list);

}  // namespace spind::client
