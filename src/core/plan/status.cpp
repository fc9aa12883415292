#include "core/plan/status.h"

#include "core/model/words.h"
#include "core/plan/history_tables.h"
#include "core/plan/sql/citus.h"
#include "core/plan/steps/indexes.h"

namespace spind::plan {
namespace {

// A foreign key may only lead to a table that lasts at least as long.
bool can_outlast_parent(const Binding& binding) {
  return binding.dep.persistence != binding.ref.persistence &&
         !(binding.dep.persistence == 'u' && binding.ref.persistence == 'p');
}

bool can_have_key(const Binding& binding) {
  return std::ranges::all_of(binding.catalog.tree_of(binding.ref), [&](const Table* part) {
    return is_within(part->partition_key, part->attnums_of(binding.ref_columns()));
  });
}

// Its columns are unique only among the current rows, or with a time or a version beside them.
bool keeps_versions(const Binding& binding) {
  const Attnums& key = binding.relationship.ref_attnums;
  const auto is_key_or_version = [&](Attnum attnum) {
    const Column* column = binding.ref.find_column(attnum);
    if (column == nullptr || contains(key, attnum)) return column != nullptr;
    const char category = operand_of(binding.catalog, *column).type->category;
    return category == 'D' || category == 'R' || is_version(split_words(column->name));
  };
  return std::ranges::any_of(binding.ref.indexes, [&](const Index& index) {
    return index.is_unique && is_within(key, index.columns) &&
           std::ranges::all_of(index.columns, is_key_or_version) &&
           (index.columns.size() > key.size() ||
            (index.is_partial && !contains(key, index.only_not_null)));
  });
}

const ForeignKey* unvalidated_constraint(const Binding& binding) {
  const ForeignKey* first = nullptr;
  for (const Table* part : binding.catalog.tree_of(binding.dep)) {
    for (const ForeignKey* key : constraints_on(binding, *part)) {
      if (!key->is_valid && (first == nullptr || key->name < first->name)) first = key;
    }
  }
  return binding.relationship.is_polymorphic() ? nullptr : first;
}

std::string obstacle_in(const Binding& binding, const OperandPair& pair) {
  const Catalog& catalog = binding.catalog;
  const auto& [dep, ref, is_period] = pair;
  if (binding.dep.find_column(dep.name)->is_virtual ||
      binding.ref.find_column(ref.name)->is_virtual) {
    return "a foreign key cannot have a virtual generated column";
  }
  if (can_reference(catalog, dep, ref)) return {};
  if (ref.is_domain && ref.is_enum()) {
    return "PostgreSQL allows no foreign key to a domain over an enum";
  }
  if (ref.operator_class == 0) return subst("type %s cannot have a unique index", ref.type->title);
  const bool is_referenced =
      &binding.dep == &binding.ref && contains(binding.ref_columns(), dep.name);
  if (!is_referenced && !is_fixed_column(catalog, binding.dep, dep.name)) return {};
  return catalog.quoted(dep.name) +
         " needs another type, but is generated, inherited or part of a key that forbids the "
         "change";
}

std::string deleted_rows_reason(const std::optional<Tally>& count) {
  if (!count || !count->deleted_orphan_rows) {
    return "a constraint checks all rows, so the deleted ones need a repair too";
  }
  return subst("a constraint checks all rows, and %s no parent",
               counted(*count->deleted_orphan_rows, "deleted row has", "deleted rows have"));
}

}  // namespace

bool is_fixed_column(const Catalog& catalog, const Table& table, const std::string& name) {
  return std::ranges::any_of(catalog.tree_of(table), [&](const Table* part) {
    const Column* column = part->find_column(name);
    return column != nullptr && (column->is_generated || column->is_identity ||
                                 (part == &table && column->is_inherited) ||
                                 contains(part->partition_columns, column->attnum));
  });
}

std::string obstacle_to(const Binding& binding, Finding finding) {
  const Catalog& catalog = binding.catalog;
  const Relationship& relationship = binding.relationship;
  if (!relationship.subpath.empty()) {
    return "the values lie inside a column, and a foreign key compares whole columns";
  }
  if (relationship.is_polymorphic()) {
    return subst("%s selects the parent, and a foreign key has the same one for every row",
                 catalog.quoted(binding.dep.column(relationship.condition.attnum).name));
  }
  for (const Table* table : binding.tables()) {
    if (!table->is_ordinary() || table->schema == "pg_catalog") {
      return catalog.quoted(table->name) + " is not an ordinary table";
    }
  }
  if (can_outlast_parent(binding)) {
    return "one of the tables is temporary or unlogged, and can lose rows that the other keeps";
  }
  if (binding.ref.has_heirs) {
    return "the parent has inheritance children, whose rows a foreign key does not see";
  }
  for (const OperandPair& pair : binding.pairs) {
    if (std::string obstacle = obstacle_in(binding, pair); !obstacle.empty()) return obstacle;
  }
  if (!binding.ref.has_key(relationship.ref_attnums)) {
    if (!can_have_key(binding)) {
      return "the parent is partitioned by other columns, so these cannot have a unique index";
    }
    if (finding == Finding::kRepeatedParent || keeps_versions(binding)) {
      return "the parent may have several rows for a value, such as versions, so these columns "
             "cannot be unique";
    }
  }
  const std::string mismatch = type_mismatch(binding);
  return mismatch.empty() ? citus_obstacle(binding) : mismatch;
}

std::string missing_privilege(const Binding& binding) {
  const Catalog& catalog = binding.catalog;
  const auto found = catalog.missing_rights.find(binding.relationship.columns_only());
  if (found == catalog.missing_rights.end()) return {};
  const auto& [role, lacks_references, lacks_create] = found->second;
  Strings needs;
  if (lacks_references) {
    needs.push_back(subst("REFERENCES on %s (%s), with USAGE on its schema",
                          catalog.name_of(binding.ref), catalog.quoted(binding.ref_columns())));
  }
  if (lacks_create && needs_lookup_index(binding)) {
    needs.push_back(subst("CREATE on schema %s, for an index", catalog.quoted(binding.dep.schema)));
  }
  return needs.empty() ? "" : subst("role %s first needs %s", role, join(needs, ", and "));
}

std::string why_broken(const Binding& binding, const std::optional<Tally>& last_count,
                       Finding finding) {
  const Tally tally = last_count.value_or(Tally{});
  if (finding != Finding::kBrokenConstraint || tally.is_clean() || !is_enforced(binding)) return {};
  return subst("constraint %s is marked valid, but %s it, so a dump would not restore",
               binding.catalog.quoted(constraint_for(binding)->name),
               counted(tally.total - tally.matched(), "row breaks", "rows break"));
}

Standing standing_of(const Binding& binding, const std::optional<Tally>& last_count,
                     Finding finding) {
  const Catalog& catalog = binding.catalog;
  if (std::string broken = why_broken(binding, last_count, finding); !broken.empty()) {
    return {Status::kNeedsCleanup, {std::move(broken)}};
  }
  if (const ForeignKey* key = unvalidated_constraint(binding)) {
    return {Status::kNotValidated,
            {subst("constraint %s checks new rows, but was never validated",
                   catalog.quoted(key->name))}};
  }
  if (const std::string obstacle = obstacle_to(binding, finding); !obstacle.empty()) {
    return {Status::kMonitorOnly, {"no constraint can enforce it: " + obstacle}};
  }
  const std::string history = why_history(binding, last_count && last_count->orphan_rows > 0);
  if (!history.empty()) return {Status::kMonitorOnly, {history}};

  Strings reasons;
  for (const auto& [dep, ref, is_period] : binding.pairs) {
    if (can_reference(catalog, dep, ref)) continue;
    reasons.push_back(subst("%s must first change from %s to %s, which rewrites the table",
                            catalog.quoted(dep.name), dep.type->title, ref.type->title));
  }
  if (!binding.ref.has_key(binding.relationship.ref_attnums)) {
    reasons.push_back(subst("the parent first needs a unique index on (%s)",
                            catalog.quoted(binding.ref_columns())));
  }
  if (std::string missing = missing_privilege(binding); !missing.empty()) {
    reasons.push_back(std::move(missing));
  }
  const bool skips_rows = binding.relationship.skips_deleted_rows();
  const bool is_clean =
      last_count && last_count->is_clean() && (!skips_rows || last_count->deleted_orphan_rows == 0);
  const Status status = !reasons.empty() ? Status::kBlocked
                        : is_clean       ? Status::kReady
                                         : Status::kNeedsCleanup;
  if (skips_rows && last_count.value_or(Tally{}).deleted_orphan_rows != 0) {
    reasons.push_back(deleted_rows_reason(last_count));
  }
  return {status, std::move(reasons)};
}

}  // namespace spind::plan
