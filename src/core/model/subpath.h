// The way to the values inside an array or a document, such as [] or ->'bill'->'firm_id'.
//
// A subpath is never run as SQL: it is cut into steps, whose keys are quoted again.  The keys are
// data, so only a role that may read the column may see them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spind::model {

// Stands for the part of a subpath that is not shown.
inline constexpr std::string_view kElidedSubpath = "->...";

// The items of a list in a text column, such as '3,17'.  It is no part of the column's name.
inline constexpr std::string_view kListItems = "[,]";
inline std::string shown_subpath(const std::string& subpath) {
  return subpath == kListItems ? "" : subpath;
}

struct SubpathStep {
  std::string text;  // as a run spells it
  std::optional<std::string> key{};
};

// Both also take what a user may type: blanks, ->> and [*].  What is no subpath has no steps.
std::vector<SubpathStep> steps_of(std::string_view subpath);
std::string clean_subpath(std::string_view typed);

}  // namespace spind::model
