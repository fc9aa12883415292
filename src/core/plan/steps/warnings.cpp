#include "core/plan/steps/warnings.h"

#include "core/plan/sql/rows.h"

namespace spind::plan {
namespace {

constexpr std::size_t kMostNamed = 3;

std::string acting_siblings(const Binding& binding, char action, const char* clause) {
  Strings keys;
  for (const Referrer& key : binding.ref.referrers) {
    if (key.on_delete == action) keys.push_back(key.description);
  }
  if (keys.empty()) return {};
  const std::size_t unnamed = keys.size() - std::min(keys.size(), kMostNamed);
  keys.resize(keys.size() - unnamed);
  return subst("Other keys to it are ON DELETE %s (%s%s); on_delete => '%s' does the same.", clause,
               join(keys, ", "), unnamed > 0 ? subst(" and %s more", unnamed) : "",
               lower_case(clause));
}

std::string delete_warning(const Subject& subject, char on_delete) {
  const Binding& binding = subject.binding;
  const std::string parent = binding.catalog.quoted(binding.ref.name);
  const std::string child = binding.catalog.quoted(binding.dep.name);
  std::int64_t deleted = 0;
  for (const Table* part : binding.catalog.tree_of(binding.ref)) deleted += part->deleted_rows;
  const std::string evidence = deleted == 0
                                   ? ""
                                   : subst("The statistics show %s from %s.",
                                           counted(deleted, "row deleted", "rows deleted"), parent);
  if (Referrer::acts(on_delete)) {
    return join({subst("Deleting from %s will also %s rows of %s.", parent,
                       on_delete == 'c' ? "delete" : "change", child),
                 evidence},
                " ");
  }
  return join({subst("Deletes from %s will fail while rows of %s refer to them%s.", parent, child,
                     &binding.dep == &binding.ref ? "" : ", and so will truncating it alone"),
               evidence, acting_siblings(binding, 'c', "CASCADE"),
               acting_siblings(binding, 'n', "SET NULL")},
              " ");
}

// Only a column that leads an index is asked for its largest value.
std::string overflow_warning(const Subject& subject, const OperandPair& pair) {
  const Binding& binding = subject.binding;
  const Catalog& catalog = binding.catalog;
  const std::optional<std::int64_t> room = largest_value(pair.dep);
  const auto leads = [&](const Index& index) {
    return index.columns[0] == binding.ref.find_column(pair.ref.name)->attnum;
  };
  if (!room || largest_value(pair.ref) <= room ||
      std::ranges::none_of(binding.ref.indexes, leads)) {
    return {};
  }
  const std::int64_t newest =
      std::stoll(subject
                     .peek(binding, subst("SELECT coalesce(max(%s), 0) FROM %s",
                                          in_class(pair.ref, catalog.quoted(pair.ref.name)),
                                          catalog.scan_of(binding.ref)))
                     .at(0));
  if (newest < *room / 2) return {};
  return subst(
      "%1 is %2, and is about to overflow: %7%3, and %4. Widen it "
      "first, which rewrites the table: ALTER TABLE %5 ALTER %1 TYPE %6.",
      catalog.quoted(pair.dep.name), pair.dep.type->title, newest,
      newest < *room ? counted(*room - newest, "is left", "are left") : "it cannot hold the next",
      catalog.name_of(binding.dep), pair.ref.type->title, kReachedValue);
}

// Where rows hold that default, the plan has dealt with it.
std::string default_warning(const Subject& subject) {
  const Binding& binding = subject.binding;
  const std::optional<std::string> value = placeholder_default(binding);
  if (!value || (subject.last_count && subject.last_count->placeholder_rows > 0)) return {};
  const Operand& column = binding.pairs[0].dep;
  const std::string name = binding.catalog.quoted(column.name);
  const std::string query =
      subst("SELECT count(*) FROM (SELECT %s::%s AS %s) AS dep WHERE %s", sql_literal(*value),
            column.type->sql, name, is_violation(binding));
  if (subject.peek(binding, query).at(0) == "0") return {};
  return subst("Inserts that leave out %s will fail, as its default, %s, has no parent.", name,
               sql_literal(*value));
}

std::string collation_warning(const Catalog& catalog, const OperandPair& pair) {
  if (pair.dep.collation == pair.ref.collation || !can_reference(catalog, pair.dep, pair.ref) ||
      (is_deterministic(catalog, pair.dep) && is_deterministic(catalog, pair.ref))) {
    return {};
  }
  return "PostgreSQL 18 refuses a key with a nondeterministic collation on one side only, so give "
         "both the same before you upgrade.";
}

}  // namespace

std::string key_warnings(const Subject& subject, char on_delete) {
  Strings warnings{delete_warning(subject, on_delete), default_warning(subject)};
  for (const OperandPair& pair : subject.binding.pairs) {
    warnings.push_back(overflow_warning(subject, pair));
    warnings.push_back(collation_warning(subject.binding.catalog, pair));
  }
  return join(warnings, " ");
}

}  // namespace spind::plan
