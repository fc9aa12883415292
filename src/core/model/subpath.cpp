#include "core/model/subpath.h"

#include "core/model/text.h"

namespace spind::model {
namespace {

constexpr std::size_t kLongestSubpath = 10'000;

// Removes the prefix and the blanks after it, if it is there.
bool take(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest = trimmed(rest.substr(prefix.size()));
  return true;
}

std::optional<SubpathStep> take_step(std::string_view& rest) {
  if (take(rest, "[]") || take(rest, "[*]")) return SubpathStep{"[]"};
  if (take(rest, kListItems)) return SubpathStep{std::string(kListItems)};
  if (!take(rest, "->>") && !take(rest, "->")) return std::nullopt;
  for (const std::string word : {"{key}", "{value}", "{scalar}"}) {
    if (take(rest, word)) return SubpathStep{"->" + word};
  }
  std::size_t end = 0;
  while (end < rest.size() && rest[end] == '\'') {
    end = rest.find('\'', end + 1);
    if (end++ == std::string_view::npos) return std::nullopt;
  }
  if (end == 0) return std::nullopt;
  const std::string literal(rest.substr(0, end));
  take(rest, literal);
  return SubpathStep{"->" + literal, replaced(literal.substr(1, end - 2), "''", "'")};
}

}  // namespace

std::vector<SubpathStep> steps_of(std::string_view subpath) {
  if (subpath.size() > kLongestSubpath) return {};
  std::vector<SubpathStep> steps;
  for (std::string_view rest = trimmed(subpath); !rest.empty();) {
    std::optional<SubpathStep> step = take_step(rest);
    if (!step) return {};
    steps.push_back(std::move(*step));
  }
  return steps;
}

std::string clean_subpath(std::string_view typed) {
  return join(spell_each(steps_of(typed), [](const SubpathStep& step) { return step.text; }), "");
}

}  // namespace spind::model
