#include "core/plan/sql/citus.h"

namespace spind::plan {

std::string citus_obstacle(const Binding& binding) {
  using Kind = CitusLayout::Kind;
  const Catalog& catalog = binding.catalog;
  const CitusLayout& dep = binding.dep.citus;
  const CitusLayout& ref = binding.ref.citus;
  if (dep.kind != Kind::kDistributed) {
    if (ref.kind == Kind::kDistributed) {
      return subst("Citus enforces no foreign key from a %s table to a distributed one",
                   dep.kind == Kind::kLocal ? "local" : "reference");
    }
    if (dep.kind == ref.kind || catalog.citus_knows_coordinator) return {};
    return "Citus links local and reference tables only after citus_set_coordinator_host";
  }
  if (ref.kind == Kind::kLocal) {
    return "Citus allows no foreign key from a distributed table to a local one; "
           "a reference table could be the parent";
  }
  if (dep.is_replicated)
    return "Citus allows no foreign key on a table whose shards are replicated";
  if (ref.kind == Kind::kDistributed && (dep.colocation == 0 || dep.colocation != ref.colocation)) {
    return "the tables are distributed, but not co-located";
  }

  const Relationship& relationship = binding.relationship;
  const std::size_t place =
      std::ranges::find(relationship.dep_attnums, dep.attnum) - relationship.dep_attnums.begin();
  const bool is_paired = place < binding.pairs.size();
  if (ref.attnum != 0 && !(is_paired && relationship.ref_attnums[place] == ref.attnum)) {
    return subst("Citus needs the distribution column %s to reference the parent's, %s",
                 catalog.quoted(binding.dep.names_of({dep.attnum})),
                 catalog.quoted(binding.ref.names_of({ref.attnum})));
  }
  if (is_paired && !can_reference(catalog, binding.pairs[place].dep, binding.pairs[place].ref)) {
    return subst("%s needs another type, but is the distribution column",
                 catalog.quoted(binding.pairs[place].dep.name));
  }
  return {};
}

// Citus joins shards only with their own kin, and a cast hides the distribution column from it.
// OFFSET makes it gather the parent's values first, and send them to where the dependent rows are.
std::string parent_rows(const Binding& binding, bool is_key_join) {
  const Catalog& catalog = binding.catalog;
  if (sees_heirs(binding)) return catalog.name_of(binding.ref);
  const auto needs_no_cast = [&](const OperandPair& pair) {
    return equal(catalog, pair, "a", "b") == "b = a";
  };
  if (citus_obstacle(binding).empty() &&
      (binding.ref.citus.kind != CitusLayout::Kind::kDistributed ||
       (is_key_join && std::ranges::all_of(binding.pairs, needs_no_cast)))) {
    return catalog.scan_of(binding.ref);
  }
  return subst("(SELECT %s FROM %s OFFSET 0)", catalog.quoted(binding.ref_columns()),
               catalog.scan_of(binding.ref));
}

}  // namespace spind::plan
