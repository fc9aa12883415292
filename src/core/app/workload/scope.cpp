#include "core/app/workload/scope.h"

#include <algorithm>
#include <utility>

namespace spind::app::workload {

const Relation* Scope::look_up(std::vector<Named> Scope::*list, std::string_view name) const {
  static const Relation ambiguous = unknown_relation();
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    const std::vector<Named>& named = scope->*list;
    effort_.spend(1 + named.size());
    const auto found = std::ranges::find(named, name, &Named::name);
    if (found == named.end()) continue;
    return std::ranges::count(named, name, &Named::name) == 1 ? &found->relation : &ambiguous;
  }
  return nullptr;
}

void Scope::define(std::string_view name, Relation relation) {
  effort_.spend(defined_.size());
  std::erase_if(defined_, [&](const Named& each) { return each.name == name; });
  defined_.push_back({name, std::move(relation)});
}

const Relation* Scope::defined(std::string_view name) const {
  return look_up(&Scope::defined_, name);
}

void Scope::add(std::string_view alias, Relation relation) {
  effort_.spend(relation.fields.size());
  all_.fields.insert(all_.fields.end(), relation.fields.begin(), relation.fields.end());
  all_.is_open |= relation.is_open;
  items_.push_back({alias, std::move(relation)});
}

void Scope::assign(std::string_view name, const Fields& row) {
  effort_.spend(items_.size() + row.size());
  std::erase_if(items_, [&](const Named& each) { return each.name == name; });
  std::erase_if(all_.fields, [&](const Field& each) { return each.name == name; });
  items_.push_back({name, {row}});
  if (row.size() == 1) all_.fields.push_back({name, row[0].mention, row[0].column});
}

// The query ran, so a name that a known table has is in no unknown one beside it.
Field Scope::find(std::string_view qualifier, std::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    const Relation* relation =
        qualifier.empty() ? &scope->all_ : look_up(&Scope::items_, qualifier);
    if (relation == nullptr) break;
    const Fields& fields = relation->fields;
    effort_.spend(1 + fields.size());
    const auto matches = std::ranges::count(fields, name, &Field::name);
    if (matches == 1) return *std::ranges::find(fields, name, &Field::name);
    if (matches > 1 || relation->is_open || !qualifier.empty()) break;
  }
  return {name};
}

Relation Scope::star(std::string_view qualifier) const {
  const Relation* relation = qualifier.empty() ? &all_ : look_up(&Scope::items_, qualifier);
  if (relation == nullptr) return unknown_relation();
  effort_.spend(relation->fields.size());
  return *relation;
}

}  // namespace spind::app::workload
