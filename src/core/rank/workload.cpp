#include "core/rank/workload.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "core/rank/whole_keys.h"

namespace spind::rank {
namespace {

// These log odds are stated, not fitted: the corpora have no workload.  A join that is part of the
// schema, or a habit of its users, says as much as a column that is named after its parent.  A
// function may never be called.
constexpr double kJoinOdds = 6;
constexpr double kFunctionJoinOdds = 5;
// Up to here, the odds grow with the logarithm of the calls.
constexpr std::uint64_t kHabitualCalls = 50;
// The odds against a link are mostly that its name says nothing, and that few such columns are
// references.  A conclusive join leaves this much of them, which still tells its direction.
constexpr double kLeftAgainst = 0.25;
// An occasional join takes an even chance no further than 0.82, which is not high.
constexpr double kMostOccasionalOdds = 1.5;

bool is_occasional(const JoinUses& uses) {
  return !uses.is_in_view && !uses.is_in_trigger && !uses.is_in_function &&
         uses.calls < kHabitualCalls;
}

auto sides_of(const Joined& joined) { return std::tie(joined.sides.dep, joined.sides.ref); }

// The best of the keys that lie within these columns.  Several can be as good.
std::vector<const Key*> keys_within(const Keys& keys, const Columns& columns) {
  const auto merit = [](const Key* key) {
    return std::pair(key->grade < KeyGrade::kIncidental, key->columns.size());
  };
  std::vector<const Key*> best;
  for (const ColumnId column : columns) {
    for (const KeyId id : keys.containing(column)) {
      const Key* key = &keys[id];
      if (key->columns[0] != column || !is_within(key->columns, columns)) continue;
      if (!best.empty() && merit(key) > merit(best[0])) best.clear();
      if (best.empty() || merit(key) == merit(best[0])) best.push_back(key);
    }
  }
  return best;
}

}  // namespace

double Joined::weigh(double odds) const {
  const double habit = std::min(1.0, std::log1p(uses.calls) / std::log1p(kHabitualCalls));
  const double added = std::max({habit * kJoinOdds, uses.is_in_function ? kFunctionJoinOdds : 0,
                                 uses.is_in_view || uses.is_in_trigger ? kJoinOdds : 0});
  if (is_occasional(uses)) return std::min(odds + added, std::max(odds, 0.0) + kMostOccasionalOdds);
  return added + (odds < 0 && is_conclusive() ? odds * kLeftAgainst : odds);
}

bool Joined::is_conclusive() const { return !is_one_of_several && !is_occasional(uses); }

std::vector<const char*> Joined::reasons() const {
  std::vector<const char*> reasons;
  if (uses.is_in_view) reasons.push_back("a view joins these columns");
  if (uses.is_in_trigger) reasons.push_back("a trigger joins these columns");
  if (uses.is_in_function) reasons.push_back("a function joins these columns");
  if (uses.calls > 0) {
    reasons.push_back(uses.calls >= kHabitualCalls ? "queries often join these columns"
                                                   : "queries now and then join these columns");
  }
  return reasons;
}

Workload::Workload(const Facts& facts) {
  std::map<std::pair<Columns, Columns>, JoinUses> links;
  const auto add = [&](const Columns& from, const Columns& to, const JoinUses& more) {
    for (const Key* key : keys_within(facts.keys, to)) {
      Columns dep;
      for (const ColumnId part : key->columns) {
        const ColumnId partner = from[std::ranges::find(to, part) - to.begin()];
        if (!contains(dep, partner)) dep.push_back(partner);
      }
      if (dep.size() < key->columns.size() || is_within(dep, key->columns)) continue;
      const engine::Candidate sides = in_table_order(dep, key->columns);
      JoinUses& uses = links[{sides.dep, sides.ref}];
      uses = {uses.is_in_view || more.is_in_view, uses.is_in_trigger || more.is_in_trigger,
              uses.is_in_function || more.is_in_function, uses.calls + more.calls};
    }
  };
  for (const Join& join : facts.catalog.joins) {
    facts.check_interrupts();
    add(join.left, join.right, join.uses);
    add(join.right, join.left, join.uses);
  }
  std::map<Columns, int> parents;
  for (const auto& [sides, uses] : links) ++parents[sides.first];
  for (const auto& [sides, uses] : links) {
    const auto& [dep, ref] = sides;
    const bool has_selector = dep.size() == 1 && facts.names.has_selector(dep[0]);
    joined_.push_back({{dep, ref}, uses, parents[dep] > 1 || has_selector});
  }
}

const Joined* Workload::find(const Columns& dep, const Columns& ref) const {
  const auto found = std::ranges::lower_bound(joined_, std::tie(dep, ref), {}, sides_of);
  return found != joined_.end() && sides_of(*found) == std::tie(dep, ref) ? &*found : nullptr;
}

}  // namespace spind::rank
