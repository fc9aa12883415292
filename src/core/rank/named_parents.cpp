#include "core/rank/named_parents.h"

#include <algorithm>
#include <functional>

#include "core/rank/blank_schema.h"
#include "core/rank/judgement.h"
#include "core/rank/weights.h"

namespace spind::rank {

struct NamedParents::Judged {
  Judged(const Facts& real, const Model& model)
      : blank(real),
        judgement(blank.facts(), blank.proposed(), model.by_names),
        by_anchor(real.schema.columns.size()) {
    for (const Link& link : judgement.decision().leading)
      by_anchor[link.anchor.dep].push_back(&link);
  }

  BlankSchema blank;
  Judgement judgement;
  std::vector<std::vector<const Link*>> by_anchor;
};

NamedParents::NamedParents(const Facts& facts, const Model& model)
    : judged_(std::make_unique<Judged>(facts, model)) {}
NamedParents::~NamedParents() = default;

std::vector<NamedParent> NamedParents::of(ColumnId dep) const {
  const Facts& facts = judged_->judgement.facts();
  std::vector<NamedParent> parents;
  for (const Link* link : judged_->by_anchor[dep]) {
    NamedParent& parent = parents.emplace_back();
    parent.sides = {link->dep(), link->ref()};
    parent.is_key = facts.keys[link->key].grade != KeyGrade::kPresumed;
    parent.is_chosen = link->verdict == Verdict::kSuggested && link->declared == nullptr;
    parent.probability = link->probability;
    if (!parent.is_key) {
      parent.probability *= link->table_naming.match >= NameMatch::kNeighbour
                                ? weight::kNoKeyButNamed
                                : weight::kNoKey;
    }
    judged_->judgement.explain(*link, parent.reasons);
  }
  std::ranges::stable_sort(parents, std::greater{}, &NamedParent::probability);
  return parents;
}

}  // namespace spind::rank
