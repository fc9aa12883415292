// What would change data, fail on orphans or rest on a weak guess is held back.
#include "core/plan/export/migration.h"

#include "core/plan/steps/indexes.h"

namespace spind::plan {
namespace {

void forget_leftovers(const Binding& binding, Catalog& catalog) {
  // An index may have come with a finished key from the same columns to another parent.
  const bool shares_index = std::ranges::any_of(binding.dep.foreign_keys, [&](const auto& key) {
    return key.is_valid && key.relationship.dep_attnums == binding.relationship.dep_attnums;
  });
  const auto indexes = shares_index ? std::vector<Oid>{} : planned_lookup_indexes(binding);
  const ForeignKey* whole = constraint_for(binding);
  const bool is_planned = whole != nullptr && whole->comment == kAddedMark;
  if (whole != nullptr && !is_planned) return;
  for (const Table* part : binding.catalog.tree_of(binding.dep)) {
    Table& table = catalog.tables.at(part->id);
    for (const ForeignKey* key : constraints_on(binding, *part)) {
      if (key->comment != kAddedMark && !(is_planned && key->inherited_from != 0)) continue;
      std::erase_if(table.foreign_keys,
                    [&](const ForeignKey& each) { return each.name == key->name; });
      std::erase(table.constraint_names, key->name);
    }
    for (Index& index : table.indexes) {
      if (contains(indexes, index.attached_to)) index.attached_to = 0;
      if (contains(indexes, index.id)) catalog.names.erase({table.schema, index.name});
    }
    std::erase_if(table.indexes, [&](const Index& index) { return contains(indexes, index.id); });
  }
}

}  // namespace

std::string why_held_back(const Edge& edge) {
  const std::optional<Suggestion>& suggestion = edge.suggestion;
  const Status status = suggestion ? suggestion->status
                                   : standing_of(edge.binding, edge.tally, Finding::kNone).status;
  if (status == Status::kMonitorOnly) return "it is only to be monitored";
  if (status == Status::kBlocked) {
    return "a type, a unique index or a privilege must come first";
  }
  if (edge.tally && !edge.tally->is_clean()) return "some rows have no parent";
  if (!edge.tally || !(suggestion || edge.decision)) {
    return edge.decision ? "it has not been counted: see spind_check"
                         : "no current run has found it";
  }
  if (edge.binding.relationship.has_condition() && edge.tally->deleted_orphan_rows != 0) {
    return "some deleted rows have no parent";
  }
  if (edge.decision || edge.constraint != nullptr) return {};
  if (!suggestion->evidence.score) return "you may not see its score";
  return *suggestion->evidence.score < kHighScore ? "it is neither high nor accepted" : "";
}

std::string MigratedKey::title() const {
  const Catalog& catalog = binding.catalog;
  return subst("%s (%s) -> %s (%s)", catalog.name_of(binding.dep),
               catalog.quoted(binding.dep_names()), catalog.name_of(binding.ref),
               catalog.quoted(binding.ref_columns()));
}

Strings MigratedKey::remarks() const {
  const auto confidence =
      confidence_of(edge.suggestion ? edge.suggestion->evidence.score : std::nullopt);
  return {subst("%s, %s, confidence %s", title(), edge.caption(), confidence.value_or("unknown")),
          held_back.empty() ? join(spell_each(plan.steps, std::mem_fn(&Step::warning)), " ")
                            : subst("Not run, because %s.", held_back)};
}

Migration::Migration(const Graph& of, const Planner& planner) : graph(of), catalog(of.catalog) {
  for (const Edge& edge : graph.edges) {
    if (edge.id && !is_enforced(edge.binding)) forget_leftovers(edge.binding, catalog);
  }
  for (const Edge& edge : graph.edges) {
    const std::optional<Binding> binding =
        edge.id ? binding_of(catalog, edge.binding.relationship) : std::nullopt;
    if (!edge.id || !binding) continue;
    const std::optional<Plan> plan = planner(*binding, *edge.id);
    std::string held_back =
        join({why_held_back(edge), plan ? "" : "a table stayed locked; export again for the plan"},
             ", and ");
    if (held_back.empty() && plan && !plan->effects) {
      held_back = "its plan rests on the rows of this database";
    }
    keys.push_back({edge, binding->on_all_rows(), plan.value_or(Plan{}), held_back});
  }
}

std::vector<const MigratedKey*> Migration::to_take_back() const {
  std::vector<const MigratedKey*> live;
  for (const MigratedKey& key : keys) {
    if (key.held_back.empty()) live.insert(live.begin(), &key);
  }
  return live;
}

}  // namespace spind::plan
