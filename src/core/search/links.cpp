#include "core/search/links.h"

#include <algorithm>
#include <cmath>

#include "core/search/score.h"

namespace spind::search {
namespace {

constexpr std::size_t kLongestRoute = 3;
// A more doubtful link is a route only by itself.
constexpr double kLeastInLongRoute = 0.25;
// To one table, but for direct ones.
constexpr std::size_t kMostRoutes = 6;

// Every longer sequence of ids contains a shorter one, and all tables share some amounts.
bool is_distinctive(const Outline& values) {
  constexpr double kFewest = 3;
  constexpr double kSparse = 0.01;
  return values.distinct >= kFewest &&
         (!values.range ||
          (values.range->is_whole && values.distinct < kSparse * values.range->high));
}

}  // namespace

double guess_confidence(Labels& labels, const Column& a, const Column& b) {
  const auto names = [&](const Column& column, const Column& key) {
    return key.outline.is_unique() &&
           names_table(labels.column(column.name), labels.table(key.table_name));
  };
  const bool has_key = a.outline.is_unique() || b.outline.is_unique();
  if (names(a, b) || names(b, a)) return 0.45;
  if (have_same_subject(labels.column(a.name), labels.column(b.name))) return has_key ? 0.4 : 0.3;
  if (!is_distinctive(a.outline) || !is_distinctive(b.outline)) return 0;
  const bool is_text = !a.outline.range && a.outline.value_class < engine::kFirstOtherClass;
  return has_key ? 0.2 : is_text ? 0.15 : 0;
}

Route between(const Route& from, const Route& to) {
  const auto [fork, onward] = std::ranges::mismatch(from, to);
  Route route;
  for (auto step = from.end(); step != fork;) route.push_back((--step)->reversed());
  route.insert(route.end(), onward, to.end());
  return route;
}

void Links::add(Link link) {
  const Link* added = &links_.emplace_back(std::move(link));
  steps_[added->dep].push_back({added, false});
  steps_[added->ref].push_back({added, true});
  if (!routes_.empty()) routes_.clear();
}

bool Links::has_no_use_for(const Link& link) const {
  const auto steps = steps_.find(link.dep);
  return steps != steps_.end() && std::ranges::any_of(steps->second, [&](const Step& step) {
           if (step.exit() != link.dep_attnums) return false;
           if (!step.link->may_be_accident() && link.may_be_accident()) return true;
           const bool is_outdone =
               step.link->confidence > 0 && step.link->may_be_accident() && !link.may_be_accident();
           return step.to() == link.ref && step.entry() == link.ref_attnums && !is_outdone;
         });
}

const Links::Routes& Links::routes_from(TableId table) {
  const auto [entry, is_new] = routes_.try_emplace(table);
  Routes& routes = entry->second;
  if (!is_new) return routes;
  std::vector<Route> level = routes[table] = {Route{}};
  for (std::size_t length = 1; length <= kLongestRoute; ++length) {
    std::vector<Route> longer;
    for (const Route& route : level) {
      for (const Step& step : steps_[route.empty() ? table : route.back().to()]) {
        const bool turns_back = !route.empty() && (step == route.back().reversed() ||
                                                   (step.is_down && !route.back().is_down));
        if (turns_back || step.link->confidence == 0 ||
            (step.link->confidence < kLeastInLongRoute && length > 1))
          continue;
        longer.emplace_back(route).push_back(step);
      }
    }
    std::ranges::stable_sort(longer, std::greater{}, route_score);
    level.clear();
    for (Route& route : longer) {
      std::vector<Route>& known = routes[route.back().to()];
      if (length > 1 && known.size() >= kMostRoutes) continue;
      known.push_back(route);
      if (route[0].link->confidence >= kLeastInLongRoute) level.push_back(std::move(route));
    }
  }
  return routes;
}

}  // namespace spind::search
