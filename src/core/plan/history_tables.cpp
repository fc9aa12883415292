#include "core/plan/history_tables.h"

#include "core/model/words.h"

namespace spind::plan {
namespace {

// Whether it has at least half of the parent's other columns.
bool mirrors_parent(const Binding& binding) {
  std::size_t others = 0;
  std::size_t copied = 0;
  for (const Column& column : binding.ref.columns) {
    if (contains(binding.relationship.ref_attnums, column.attnum)) continue;
    ++others;
    if (binding.dep.find_column(column.name) != nullptr) ++copied;
  }
  return copied > 0 && 2 * copied >= others;
}

const char* sign_of_history(const Binding& binding, bool has_orphans) {
  if (contains(binding.ref.logs_deletes_in, binding.dep.name)) {
    return "a trigger writes to it when a parent is deleted";
  }
  const Keeping keeping = keeping_of(split_words(binding.dep.name));
  // The details of a log belong to their entry as any child does.
  if (keeping == Keeping::kNothing ||
      keeping_of(split_words(binding.ref.name)) != Keeping::kNothing) {
    return nullptr;
  }
  if (keeping == Keeping::kAuditTrail) return "it is named as an audit trail";
  if (mirrors_parent(binding)) return "it is named as a history, and copies the parent's columns";
  return has_orphans ? "it is named as a history, and has rows whose parent is gone" : nullptr;
}

}  // namespace

std::string why_history(const Binding& binding, bool has_orphans) {
  const char* sign = &binding.dep != &binding.ref ? sign_of_history(binding, has_orphans) : nullptr;
  const auto is_constrained = [&](const Table* part) {
    return !constraints_on(binding, *part).empty();
  };
  if (sign == nullptr ||
      std::ranges::any_of(binding.catalog.tree_of(binding.dep), is_constrained)) {
    return {};
  }
  return subst("%s is meant to outlive its parents: %s", binding.catalog.quoted(binding.dep.name),
               sign);
}

}  // namespace spind::plan
