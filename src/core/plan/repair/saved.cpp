#include "core/plan/repair/saved.h"

#include "core/plan/steps/script.h"

namespace spind::plan {
namespace {

// The comment has both.  Names outlast a restore, and numbers a rename.
std::string by_name(const Binding& binding) {
  const Catalog& catalog = binding.catalog;
  return subst(" For %s (%s) -> %s (%s)%s.", catalog.name_of(binding.dep),
               catalog.quoted(binding.dep_columns()), catalog.name_of(binding.ref),
               catalog.quoted(binding.ref_columns()),
               binding.relationship.is_polymorphic()
                   ? ", if " + sql_literal(binding.relationship.condition.value)
                   : "");
}

std::string by_number(const Binding& binding, Id id) {
  return subst(" Suggestion %s, relations %s and %s.", id, binding.dep.id, binding.ref.id);
}

std::string heading(Saving saving) { return subst("Saved by spind for %s.", name_of(saving)); }

std::string changes(std::size_t position) { return subst(" It changes column %s.", position + 1); }

std::string own_default(const Catalog& catalog, const Table& partition) {
  return subst(" %s has another default.", catalog.name_of(partition));
}

std::string has_comment(const std::string& table, const std::string& owner,
                        const std::string& comment) {
  return subst(lines("EXISTS (SELECT FROM pg_class WHERE oid = to_regclass(%s)::oid\n"
                     "        AND relowner = %s::regrole::oid AND pg_catalog.obj_description(oid, "
                     "'pg_class') =\n"
                     "        %s)"),
               sql_literal(table), sql_literal(owner), sql_literal(comment));
}

}  // namespace

// A plan can create three of these, so two kinds have endings of their own.
SavedTable::SavedTable(const Subject& subject, Saving saving, Strings columns)
    : catalog_(subject.binding.catalog),
      changed_(changed_table(subject.binding, saving)),
      saving_(saving),
      columns_(std::move(columns)),
      comment_(heading(saving) + by_name(subject.binding) +
               by_number(subject.binding, subject.id)) {
  std::string ending = saving == Saving::kCorrect ? "_corrected" : "";
  const Strings names = subject.binding.dep_columns();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!contains(columns_, names[i])) continue;
    comment_ += changes(i);
    if (saving == Saving::kType) ending = subst("_type%s", i + 1);
  }
  if (names.size() == 1 && !columns_.empty()) {
    const std::vector<const Table*> sharing = sharing_default(catalog_, changed_, names[0]);
    for (const Table* part : catalog_.tree_of(changed_)) {
      if (!contains(sharing, part)) comment_ += own_default(catalog_, *part);
    }
  }
  const std::string& schema = changed_.saving_place.schema;
  for (int copy = 1; name_.empty(); ++copy) {
    const std::string name = fit_name(
        catalog_, subst("%s%s_%s_%s", kSavedPrefix, subject.id, copy, changed_.name), ending);
    if (!catalog_.names.contains({schema, name})) {
      name_ = catalog_.quoted(schema) + '.' + catalog_.quoted(name);
    }
  }
}

// Row security, with no policy, also holds against later grants on the whole schema.  But it fails
// a backup by pg_read_all_data, so it is only for the rows of a table that does that already.
Statements SavedTable::creation(bool keeps_not_null, bool keeps_default) const {
  Statements create;
  if (changed_.saving_place.schema != changed_.schema) {
    const std::string schema = catalog_.quoted(changed_.saving_place.schema);
    create.push_back(
        when(subst("to_regnamespace(%s) IS NULL", sql_literal(schema)),
             {subst("CREATE SCHEMA %s AUTHORIZATION %s", schema, changed_.owner_sql)}));
  }
  Strings actions{"OWNER TO " + changed_.owner_sql};
  if (changed_.root != 0 ||
      std::ranges::any_of(catalog_.tree_of(changed_), &Table::has_row_security)) {
    actions.emplace_back("ENABLE ROW LEVEL SECURITY");
  }
  for (const std::string& name : columns_) {
    const Column& column = *changed_.find_column(name);
    const std::string alter = "ALTER " + catalog_.quoted(name);
    if (keeps_not_null && column.not_null) actions.push_back(alter + " SET NOT NULL");
    if (keeps_default && !column.default_sql.empty()) {
      actions.push_back(subst("%s SET DEFAULT %s", alter, column.default_sql));
    }
  }
  append(create, {subst("CREATE TABLE %s AS SELECT %s FROM %s WITH NO DATA", name_,
                        saving_ == Saving::kType ? catalog_.quoted(columns_) : "*",
                        catalog_.name_of(changed_)),
                  subst(lines("EXECUTE (SELECT pg_catalog.concat_ws(', ', %s, "
                              "string_agg(grantee::regrole::text, ', '))\n"
                              "         FROM pg_class, aclexplode(relacl)\n"
                              "         WHERE oid = %s AND grantee NOT IN (0::oid, relowner))"),
                        sql_literal(subst("REVOKE ALL ON %s FROM PUBLIC", name_)), regclass(name_)),
                  subst("COMMENT ON TABLE %s IS %s", name_, sql_literal(comment_)),
                  subst("ALTER TABLE %s %s", name_, join(actions, ", "))});
  return {when(subst("to_regclass(%s) IS NULL", sql_literal(name_)), std::move(create))};
}

Statement SavedTable::check() const {
  return stop_if("NOT " + has_comment(name_, changed_.owner_sql, comment_),
                 {subst("table %s was not made by this script", name_), "Print the script again."});
}

Strings lasting_key(const Table& table, const Strings& changed) {
  const Strings key = table.names_of(table.primary_key());
  return std::ranges::find_first_of(key, changed) == key.end() ? key : Strings{};
}

std::vector<const Table*> sharing_default(const Catalog& catalog, const Table& table,
                                          const std::string& column) {
  std::vector<const Table*> parts = catalog.tree_of(table);
  std::erase_if(parts, [&](const Table* part) {
    return part->find_column(column)->default_sql != table.find_column(column)->default_sql;
  });
  return parts;
}

std::vector<const Table*> shared_default(const Catalog& catalog, const Table& table,
                                         const Table& saved) {
  std::vector<const Table*> parts = catalog.tree_of(table);
  std::erase_if(parts, [&](const Table* part) {
    return catalog.saved_tables.at(saved.id).find(own_default(catalog, *part)) != std::string::npos;
  });
  return parts;
}

Statements unpublished(const std::string& saved, const Statements& writes) {
  Statements all{subst("ALTER TABLE %s SET UNLOGGED", saved)};
  append(all, writes);
  all.emplace_back(subst("ALTER TABLE %s SET LOGGED", saved));
  return all;
}

Statements reading_settings(const Binding& binding) {
  const auto prints = [](const OperandPair& pair) {
    return pair.dep.is(TypeClass::kFloat) || pair.ref.is(TypeClass::kFloat) ||
           pair.dep.is(TypeClass::kPrinted);
  };
  return {std::ranges::any_of(binding.pairs, prints) ? "SET LOCAL extra_float_digits = 1" : "",
          "SET LOCAL row_security = off"};
}

std::vector<Saved> saved_for(const Binding& binding, Id id) {
  const Strings names = binding.dep_columns();
  std::vector<Saved> found;
  for (const auto& each : binding.catalog.saved_tables) {
    const auto says = [&](const std::string& line) {
      return each.second.find(line) != std::string::npos;
    };
    if (!says(by_name(binding)) && !says(by_number(binding, id))) continue;
    for (std::size_t kind = 0; kind < names_of(Saving{}).size(); ++kind) {
      Saved saved{each.first, static_cast<Saving>(kind), {}};
      if (!each.second.starts_with(heading(saved.saving))) continue;
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (says(changes(i))) saved.columns.push_back(names[i]);
      }
      found.insert(found.begin(), std::move(saved));
    }
  }
  return found;
}

bool is_stranded(const Binding& binding, Id id) {
  return std::ranges::any_of(binding.catalog.saved_tables, [&](const auto& each) {
    const auto says = [&](const std::string& line) {
      return each.second.find(line) != std::string::npos;
    };
    return says(subst(" Suggestion %s,", id)) && !says(by_name(binding)) &&
           !says(by_number(binding, id));
  });
}

std::string is_still(const Catalog& catalog, const Table& saved) {
  return has_comment(catalog.name_of(saved), saved.owner_sql, catalog.saved_tables.at(saved.id));
}

}  // namespace spind::plan
