#include "core/search/plan.h"

#include <algorithm>

namespace spind::search {

std::optional<std::size_t> Plan::first_of(std::size_t relation) const {
  const auto first = std::ranges::find(parts, relation, &Part::relation);
  return first == parts.end() ? std::nullopt : std::optional<std::size_t>(first - parts.begin());
}

Route Plan::path_to(std::size_t part) const {
  Route path;
  for (; part > 0; part = parts[part].from)
    path.insert(path.begin(), parts[part].route.begin(), parts[part].route.end());
  return path;
}

std::optional<Route> Plan::grain_of(const Example& example, std::size_t list) const {
  std::vector<Route> paths;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (example[parts[part].relation].list == list) paths.push_back(path_to(part));
  }
  Route grain = paths.at(0);
  for (Route path : paths) {
    while (path.size() > grain.size() && !path.back().fans_out()) path.pop_back();
    if (path.size() > grain.size()) grain = std::move(path);
  }
  const auto multiplies = [&](const Route& path) {
    return std::ranges::any_of(between(grain, path), &Step::fans_out);
  };
  return std::ranges::any_of(paths, multiplies) ? std::nullopt : std::optional(grain);
}

Route Plan::route_into(const Example& example, std::size_t list) const {
  return between(path_to(parts[first_of(list).value()].from), grain_of(example, list).value());
}

}  // namespace spind::search
