// Why a set of columns has the parent that it has.
#include <tuple>

#include "core/app/advice.h"
#include "core/app/naming.h"
#include "core/app/no_parent.h"
#include "core/app/suggestions.h"
#include "core/model/subpath.h"
#include "core/plan/sql/queries.h"
#include "core/plan/sql/rows.h"

namespace spind::app {
namespace {

struct Parent {
  Explanation explanation;
  Relationship relationship;
  RunId run_id = 0;
  std::int32_t place = 0;
};

class Explainer {
 public:
  explicit Explainer(Reader& reader) : reader_(reader), suggestions_(suggestions(reader)) {}

  // One for each parent and condition that a run ranked.
  std::vector<Parent> ranked_parents(const Relationship& side) {
    std::map<Relationship, const Evidence*> newest;
    for (const Evidence& row : reader_.evidence()) {
      const Relationship& sides = row.relationship;
      if (sides.dep_attnums == side.dep_attnums &&
          shown_subpath(sides.subpath) == shown_subpath(side.subpath)) {
        newest.try_emplace(sides, &row);
      }
    }
    const Reader::Tallies later = reader_.tallies_after(0);
    std::vector<Parent> parents;
    parents.reserve(newest.size());
    for (const auto& [sides, row] : newest) {
      const Evidence evidence = up_to_date(*row, later);
      parents.push_back(describe(bound(reader_, sides), evidence));
      parents.back().explanation.tally = evidence.tally;
    }
    return parents;
  }

  // One that was asked for by name is counted now.
  Parent unranked_parent(const Binding& binding) {
    const std::string mismatch = type_mismatch(binding);
    Evidence evidence;
    evidence.reasons = {mismatch.empty() ? "no stored run ranked this parent" : mismatch};
    if (!mismatch.empty() || plan::untrusted_relation(binding) != nullptr) {
      return describe(binding, evidence);
    }
    const Tally tally = recount(reader_.database(), binding);
    evidence.reasons.push_back(tally.total == 0
                                   ? "no row has a value to look up"
                                   : rows_with_parent(binding.relationship, tally) + " now");
    if (!binding.ref.has_key(binding.relationship.ref_attnums)) {
      evidence.reasons.emplace_back("the referenced columns are not a declared key");
    }
    Parent parent = describe(binding, evidence);
    parent.explanation.tally = tally;
    return parent;
  }

 private:
  Parent describe(const Binding& binding, const Evidence& evidence) {
    const plan::Registry& registry = reader_.registry();
    const Catalog& catalog = binding.catalog;
    const Relationship& sides = binding.relationship;
    const std::optional<Id> id = registry.id_of(sides);
    const auto suggestion = std::ranges::find(suggestions_, id.value_or(0), &plan::Suggestion::id);
    const bool is_suggested = suggestion != suggestions_.end();

    Strings reasons = is_suggested ? suggestion->evidence.reasons : evidence.reasons;
    if (std::string settled = registry.why_settled(binding, &evidence); !settled.empty()) {
      reasons.insert(reasons.begin(), std::move(settled));
    }
    const char* verdict = is_suggested                  ? "suggested"
                          : plan::is_enforced(binding)  ? "enforced"
                          : registry.is_rejected(sides) ? "rejected"
                          : evidence.place > 1          ? "runner_up"
                                                        : "not_suggested";
    return {{id, verdict,
             subst("%s (%s)", catalog.name_of(binding.ref), catalog.quoted(binding.ref_columns())),
             plan::shown_condition(binding), evidence.score, std::nullopt, std::move(reasons)},
            sides,
            evidence.run_id,
            evidence.place};
  }

  Reader& reader_;
  std::vector<plan::Suggestion> suggestions_;
};

std::vector<Explanation> in_order(std::vector<Parent> parents,
                                  const std::function<bool(const Relationship&)>& is_asked) {
  std::ranges::stable_sort(parents, {}, [&](const Parent& parent) {
    const Relationship& sides = parent.relationship;
    const std::string& verdict = parent.explanation.verdict;
    return std::tuple(!is_asked(sides), verdict != "enforced" && verdict != "suggested",
                      -parent.run_id, !sides.has_condition(), sides.condition, parent.place);
  });
  std::vector<Explanation> listed;
  listed.reserve(parents.size());
  for (Parent& parent : parents) listed.push_back(std::move(parent.explanation));
  return listed;
}

}  // namespace

std::vector<Explanation> explain(Host& host, const NamedSide& dep, const NamedSide& ref) {
  Reader reader(host, dep.table);
  Relationship side = named_dependent(reader, dep);
  std::ranges::sort(side.dep_attnums);
  if (ref.table == 0 && ref.columns) {
    throw Error(sqlstate::kInvalidParameter, {"ref_columns cannot be given without ref"});
  }
  Explainer explainer(reader);
  std::vector<Parent> parents = explainer.ranked_parents(side);

  std::optional<Relationship> asked;
  const auto is_asked = [&](const Relationship& sides) {
    return sides.ref == ref.table && (!asked || sides.ref_attnums == asked->ref_attnums);
  };
  const auto is_missing = [&] {
    return std::ranges::none_of(parents, is_asked, &Parent::relationship);
  };
  if (ref.columns || (ref.table != 0 && is_missing())) {
    asked = named_relationship(reader, dep, ref);
    if (is_missing()) parents.push_back(explainer.unranked_parent(bound(reader, *asked)));
  }
  const bool has_candidate = std::ranges::any_of(parents, [](const Parent& parent) {
    const Explanation& row = parent.explanation;
    return row.verdict != "not_suggested" || row.tally.value_or(Tally{}).matched() > 0;
  });
  std::vector<Explanation> listed = in_order(std::move(parents), is_asked);
  if (!has_candidate && ref.table == 0)
    listed.insert(listed.begin(), explain_no_parent(reader, side));
  return listed;
}

std::vector<Explanation> explain(Host& host, Id id) {
  const Relationship asked = look_up(host, id);
  Reader reader(host, asked.dep);
  Explainer explainer(reader);
  std::vector<Parent> parents = explainer.ranked_parents(asked);
  std::erase_if(parents, [&](const Parent& parent) {
    return parent.relationship.condition != asked.condition;
  });
  if (std::ranges::count(parents, asked, &Parent::relationship) == 0) {
    parents.push_back(explainer.unranked_parent(bound(reader, asked)));
  }
  return in_order(std::move(parents), [&](const Relationship& sides) { return sides == asked; });
}

}  // namespace spind::app
