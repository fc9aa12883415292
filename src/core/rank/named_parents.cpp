#include "core/rank/named_parents.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/rank/blank_schema.h"
#include "core/rank/odds.h"

namespace spind::rank {

struct NamedParents::Judged {
  explicit Judged(const Facts& real)
      : blank(real),
        scales(blank.facts()),
        habit(learn_habit(blank.facts(), {})),
        by_anchor(real.schema.columns.size()) {
    for (const engine::Dependency& each : blank.proposed()) {
      real.check_interrupts();
      by_anchor[anchor_of(blank.facts(), each).dep].push_back(&each);
    }
  }

  BlankSchema blank;
  Scales scales;
  Habit habit;
  std::vector<std::vector<const engine::Dependency*>> by_anchor;
};

NamedParents::NamedParents(const Facts& facts) : judged_(std::make_unique<Judged>(facts)) {}
NamedParents::~NamedParents() = default;

std::vector<NamedParent> NamedParents::of(ColumnId dep) const {
  // The weights count on values that fit.
  constexpr double kNoValues = -3;
  const Facts& facts = judged_->blank.facts();
  std::vector<NamedParent> parents;
  std::array<double, 2> totals = {1, 1};
  for (const engine::Dependency* each : judged_->by_anchor[dep]) {
    const Link link = make_link(facts, *each, facts.keys.find(each->ref));
    NamedParent& parent = parents.emplace_back();
    parent.sides = {each->dep, each->ref};
    parent.is_key = facts.keys[link.key].grade != KeyGrade::kPresumed;
    parent.probability =
        std::exp(kNoValues + judged_->scales.weigh(link, judged_->habit, &parent.reasons));
    if (facts.names.of_key(link.anchor.dep, link.anchor.ref).match == NameMatch::kKey) {
      parent.probability *= 4;
    }
    totals.at(link.is_composite() ? 1 : 0) += parent.probability;
  }
  for (NamedParent& parent : parents) {
    parent.probability /= totals.at(parent.sides.dep.size() > 1 ? 1 : 0);
  }
  std::ranges::stable_sort(parents, std::greater{}, &NamedParent::probability);
  return parents;
}

}  // namespace spind::rank
