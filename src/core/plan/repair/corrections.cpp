#include "core/plan/repair/corrections.h"

#include "core/plan/sql/citus.h"
#include "core/plan/sql/rows.h"

namespace spind::plan {
namespace {

bool can_correct(const Binding& binding, const OperandPair& pair) {
  return pair.dep.is_string() && !pair.dep.is_enum() &&
         !binding.dep.find_column(pair.dep.name)->is_generated;
}

std::string corrected(const Binding& binding, const OperandPair& pair) {
  return subst("%s::%s", as_text(pair.ref, ref_column(binding, pair)), pair.dep.sized_type);
}

// FROM and WHERE for the one parent of a near miss.  The dependent column must be able to hold its
// value, which a shorter one would cut off.
std::pair<std::string, std::string> lone_parent(const Binding& binding) {
  const Catalog& catalog = binding.catalog;
  Strings spellings;
  Strings tests{"ref.spind_alike = 1", is_nearly_child_of_ref(binding)};
  for (const OperandPair& pair : binding.pairs) {
    const std::string parent = ref_column(binding, pair);
    spellings.push_back(can_differ_in_spelling(pair) ? loosely(pair, pair.ref, parent) : parent);
    const std::string value =
        can_correct(binding, pair) ? corrected(binding, pair) : dep_column(binding, pair);
    tests.push_back(equal(catalog, pair, value, parent));
  }
  return {subst(lines("(SELECT %s, count(*) OVER (PARTITION BY %s) AS spind_alike\n"
                      "      FROM %s AS ref)"),
                catalog.quoted(binding.ref_columns()), join(spellings, ", "),
                parent_rows(binding, false)),
          join(tests, subst("%s      AND ", kBreak))};
}

// True unless another row is the same in a unique index, but for the spelling that is to go.
std::string has_no_twin(const Binding& binding, const Index& index) {
  const Catalog& catalog = binding.catalog;
  Strings is_alike;
  Strings is_apart;
  for (const std::string& name : binding.dep.names_of(index.columns)) {
    const std::string twin = "twin." + catalog.quoted(name);
    const std::string own = "dep." + catalog.quoted(name);
    const Operand side = operand_of(catalog, *binding.dep.find_column(name));
    const std::string is_equal = equal(catalog, {side, side}, own, twin);
    const auto pair = std::ranges::find_if(binding.pairs, [&](const OperandPair& each) {
      return each.dep.name == name && can_correct(binding, each);
    });
    if (pair != binding.pairs.end()) is_apart.push_back(subst("NOT %s", is_equal));
    is_alike.push_back(pair == binding.pairs.end() ? is_equal
                                                   : loosely(*pair, pair->dep, twin) + " = " +
                                                         loosely(*pair, pair->dep, own));
  }
  if (is_apart.empty()) return {};
  return subst(lines("NOT EXISTS (SELECT FROM %s AS twin\n      WHERE %s AND (%s))"),
               catalog.scan_of(binding.dep), join(is_alike, " AND "), join(is_apart, " OR "));
}

}  // namespace

Strings correctable_columns(const Binding& binding) {
  Strings names;
  for (const OperandPair& pair : binding.pairs) {
    if (can_correct(binding, pair) && !has_period(binding)) names.push_back(pair.dep.name);
  }
  return names;
}

std::string is_correctable(const Binding& binding) {
  const auto [parents, fits] = lone_parent(binding);
  Strings tests{subst(lines("EXISTS (SELECT FROM %s AS ref\n      WHERE %s)"), parents, fits)};
  for (const Index& index : binding.dep.indexes) {
    if (index.is_unique && !index.is_partial) tests.push_back(has_no_twin(binding, index));
  }
  return join(tests, subst("%s      AND ", kBreak));
}

void correct(Change& change) {
  const Binding& binding = change.binding;
  Strings assignments;
  for (const OperandPair& pair : binding.pairs) {
    if (!can_correct(binding, pair)) continue;
    assignments.push_back(binding.catalog.quoted(pair.dep.name) + " = " + corrected(binding, pair));
  }
  const auto [parents, fits] = lone_parent(binding);
  change.update(assignments, subst("NOT (%s)", is_violation(binding)), parents, fits);
}

}  // namespace spind::plan
