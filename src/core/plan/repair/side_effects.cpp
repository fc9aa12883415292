#include "core/plan/repair/side_effects.h"

#include "core/plan/sql/citus.h"
#include "core/plan/sql/rows.h"
#include "core/plan/steps/script.h"

namespace spind::plan {
namespace {

// A partition has the names of its table's columns, so all of a tree are taken to be one table.
bool is_part_of(const Table& a, const Table& b) {
  return (a.root != 0 ? a.root : a.id) == (b.root != 0 ? b.root : b.id);
}

bool has_any_of(const Strings& names, const Strings& wanted) {
  return std::ranges::any_of(wanted,
                             [&](const std::string& name) { return contains(names, name); });
}

std::string title_of(const Binding& binding) {
  return subst("%s (%s)", binding.catalog.name_of(binding.dep),
               binding.catalog.quoted(binding.dep_names()));
}

// The server itself refuses to leave these without a parent.
bool is_guarded(const Binding& binding) {
  const ForeignKey* key = constraint_for(binding);
  return key != nullptr && std::ranges::none_of(binding.ref.referrers, [&](const Referrer& each) {
           return each.relationship == key->relationship &&
                  (Referrer::acts(each.on_delete) || Referrer::acts(each.on_update));
         });
}

// FROM and WHERE for the rows of another relationship that would lose their parent; empty if none
// can.  They either refer to a target, or are one and have a column corrected under them.
std::string bereft_rows(const Binding& binding, const Binding& other, Saving saving,
                        const Strings& columns, const std::string& targets) {
  const std::string target_rows =
      subst("(SELECT * FROM %s AS dep WHERE %s)", binding.catalog.scan_of(binding.dep), targets);
  if (is_part_of(other.ref, binding.dep) &&
      (saving == Saving::kDelete || has_any_of(other.ref_columns(), columns))) {
    return subst(lines("FROM %s AS dep WHERE %s AND EXISTS (\n        SELECT FROM %s AS ref\n"
                       "        WHERE %s)"),
                 dependent_rows(other), is_counted(other), target_rows, is_child_of_ref(other));
  }
  if (saving == Saving::kCorrect && is_part_of(other.dep, binding.dep) &&
      other.relationship != binding.relationship && other.relationship.subpath.empty() &&
      has_any_of(other.dep_columns(), columns)) {
    return subst("FROM %s AS dep WHERE %s AND NOT (%s)", target_rows, is_counted(other),
                 is_violation(other));
  }
  return {};
}

}  // namespace

Statements protect_neighbours(const Subject& subject, Saving saving, const Strings& columns,
                              const std::string& targets) {
  const Binding& binding = subject.binding;
  Statements guards;
  for (const auto& [other, is_readable] : subject.neighbours(binding.dep)) {
    if (!type_mismatch(other).empty()) continue;
    const std::string rows = bereft_rows(binding, other, saving, columns, targets);
    if (rows.empty() || (!is_readable && is_guarded(other))) continue;
    if (!is_readable) {
      throw refusal(subject, saving,
                    subst("%s depends on these rows, and you may not read it.", title_of(other)));
    }
    const std::string hint = saving == Saving::kDelete
                                 ? "Use set_null or insert_parent, or deal with those rows first."
                                 : "Deal with those rows first, or use another strategy.";
    const std::int64_t bereft = std::stoll(subject.peek(other, "SELECT count(*) " + rows).at(0));
    if (bereft > 0) {
      throw refusal(subject, saving,
                    subst("It would leave %s of %s with no parent.", counted(bereft, "row", "rows"),
                          title_of(other)),
                    hint);
    }
    guards.push_back(stop_if(subst("EXISTS (SELECT %s)", rows),
                             {subst("rows of %s would lose their parent", title_of(other)), hint}));
  }
  return guards;
}

Statements protect_new_parents(const Subject& subject, const std::string& saved) {
  const Binding& binding = subject.binding;
  Statements guards;
  for (const Neighbour& neighbour : subject.neighbours(binding.ref)) {
    const Binding& other = neighbour.binding;
    const auto gets_value = [&](const std::string& name) {
      const Column& column = *other.dep.find_column(name);
      return contains(binding.ref_columns(), name) || column.has_default || column.is_identity ||
             binding.catalog.types.at(column.type).has_default;
    };
    if (!is_part_of(other.dep, binding.ref) || !other.relationship.subpath.empty() ||
        constraint_for(other) != nullptr || !type_mismatch(other).empty() ||
        !std::ranges::all_of(other.dep_columns(), gets_value)) {
      continue;
    }
    guards.push_back(
        stop_if(subst("EXISTS (SELECT FROM %s AS dep WHERE %s)", saved, is_orphan(other)),
                {subst("the new rows would be orphans themselves, by %s", title_of(other)),
                 subst("Add their parents to %s first, or use another strategy.",
                       binding.catalog.name_of(other.ref))}));
  }
  return guards;
}

Strings triggers_on(const Catalog& catalog, const Table& table, bool Trigger::*event) {
  std::set<std::string> names;
  for (const Table* part : catalog.tree_of(table)) {
    for (const Trigger& trigger : part->triggers) {
      if (trigger.*event) names.insert(trigger.description);
    }
  }
  return {names.begin(), names.end()};
}

// No reading of a trigger's code can tell what it will do, but the server counts what it did, and a
// TRUNCATE leaves a lock.  Citus's workers keep both to themselves.
Statements without_side_effects(const Binding& binding, const Statements& statement,
                                const char* hint) {
  if (has_shards(binding)) return statement;
  const std::string written = lines(
      "(SELECT sum(n_tup_upd + n_tup_del + (relid = ANY (ARRAY(\n"
      "        SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND relation IS NOT "
      "NULL\n"
      "        AND mode = 'AccessExclusiveLock')))::int) FROM pg_stat_xact_user_tables\n"
      "    WHERE schemaname !~ '^pg_temp')");
  Statements all{stop_if("NOT current_setting('track_counts')::boolean",
                         {"the script needs track_counts, to see what triggers do", "Turn it on."}),
                 subst("written := %s", written)};
  append(all, statement);
  append(all,
         {"SET CONSTRAINTS ALL IMMEDIATE",
          stop_if(subst("%s > written + own", written),
                  {"a trigger, rule or cascade changes other rows, which the script cannot save",
                   hint})});
  return all;
}

std::string printed(const Catalog& catalog, const char* alias, const Strings& columns) {
  const Strings values = spell_each(columns, [&](const std::string& name) {
    return subst("%s.%s", alias, catalog.quoted(name));
  });
  return subst(R"(ROW(%s)::text COLLATE "C")", join(values, ", "));
}

std::string count_lost(const Catalog& catalog, const std::string& saved, const std::string& others,
                       const Strings& columns) {
  return subst(lines("(SELECT count(*) FROM (\n    SELECT %s FROM %s AS saved\n"
                     "    EXCEPT ALL SELECT %s FROM %s) AS altered)"),
               printed(catalog, "saved", columns), saved, printed(catalog, "dep", columns), others);
}

Error refusal(const Subject& subject, Saving saving, std::string detail, std::string hint) {
  return {sqlstate::kWrongState,
          {subst("strategy %s cannot be used for suggestion %s", name_of(saving), subject.id),
           std::move(hint), std::move(detail)}};
}

}  // namespace spind::plan
