#include "core/plan/repair/nulls.h"

#include <tuple>

#include "core/plan/status.h"

namespace spind::plan {
namespace {

// Unlike NOT NULL on the column, that of a domain cannot be dropped.
bool domain_forbids_null(const Catalog& catalog, Column column) {
  column.not_null = false;
  return operand_of(catalog, column).not_null;
}

bool can_be_null(const Binding& binding, const Column& column) {
  const auto identifies_row = [&](const Index& index) {
    return (index.is_primary || index.is_replica_identity) &&
           contains(index.columns, column.attnum);
  };
  const bool is_referenced =
      binding.dep.id == binding.ref.id && contains(binding.relationship.ref_attnums, column.attnum);
  return !column.is_generated && !is_referenced && !domain_forbids_null(binding.catalog, column) &&
         !(column.not_null && is_fixed_column(binding.catalog, binding.dep, column.name)) &&
         std::ranges::none_of(binding.dep.indexes, identifies_row);
}

}  // namespace

// One null is enough to release a row from a foreign key.  A column that has its parent's name is
// likely shared with other keys, as a tenant's id is, so it is the last choice.
Strings columns_to_null(const Binding& binding) {
  std::vector<OperandPair> allowed;
  for (const OperandPair& pair : binding.pairs) {
    if (can_be_null(binding, *binding.dep.find_column(pair.dep.name))) {
      allowed.insert(allowed.begin(), pair);
    }
  }
  std::ranges::stable_sort(allowed, {}, [](const OperandPair& pair) {
    return std::tuple(pair.dep.name == pair.ref.name, pair.dep.not_null);
  });
  Strings names = spell_each(allowed, [](const OperandPair& pair) { return pair.dep.name; });
  const std::size_t needed = is_match_full(binding) ? binding.pairs.size() : 1;
  names.resize(names.size() >= needed ? needed : 0);
  return names;
}

const Index* lapsing_unique_index(const Binding& binding) {
  for (const Attnum attnum : binding.dep.attnums_of(columns_to_null(binding))) {
    for (const Index& index : binding.dep.indexes) {
      if (index.is_unique && index.columns.size() > 1 && contains(index.columns, attnum)) {
        return &index;
      }
    }
  }
  return nullptr;
}

}  // namespace spind::plan
