#include "core/model/catalog.h"

#include <stdexcept>

namespace spind::model {

const Column* Table::find_column(Attnum attnum) const {
  const auto found = std::ranges::find(columns, attnum, &Column::attnum);
  return found == columns.end() ? nullptr : &*found;
}

const Column* Table::find_column(std::string_view column_name) const {
  const auto found = std::ranges::find(columns, column_name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

const Column& Table::column(Attnum attnum) const {
  if (const Column* found = find_column(attnum)) return *found;
  throw std::out_of_range(subst("table %s has no column %s", name, attnum));
}

Strings Table::names_of(const Attnums& attnums) const {
  Strings names;
  for (const Attnum attnum : attnums) {
    const Column* found = find_column(attnum);
    if (found == nullptr) return {};
    names.push_back(found->name);
  }
  return names;
}

Attnums Table::attnums_of(const Strings& names) const {
  Attnums attnums;
  for (const std::string& column_name : names) {
    const Column* found = find_column(column_name);
    if (found == nullptr) return {};
    attnums.push_back(found->attnum);
  }
  return attnums;
}

Attnums Table::primary_key() const {
  const auto found = std::ranges::find(indexes, true, &Index::is_primary);
  return found == indexes.end() ? Attnums{} : found->columns;
}

const Index* Table::key_on(const Attnums& attnums) const {
  const auto found = std::ranges::find_if(indexes, [&](const Index& index) {
    return index.is_unique && index.is_valid && !index.is_deferrable && !index.is_partial &&
           std::ranges::is_permutation(index.columns, attnums);
  });
  return found == indexes.end() ? nullptr : &*found;
}

const Table* Catalog::find(Oid table) const {
  const auto found = tables.find(table);
  return found == tables.end() ? nullptr : &found->second;
}

std::vector<const Table*> Catalog::tree_of(const Table& table) const {
  std::vector<const Table*> tree{&table};
  for (const Oid partition : table.partitions) {
    const std::vector<const Table*> below = tree_of(tables.at(partition));
    tree.insert(tree.end(), below.begin(), below.end());
  }
  return tree;
}

std::string Catalog::quoted(const Strings& list) const {
  return join(spell_each(list, server->quote), ", ");
}

std::string Catalog::name_beside(const Table& table, const std::string& name) const {
  return quoted(table.schema) + '.' + quoted(name);
}

std::string Catalog::name_of(const Table& table) const { return name_beside(table, table.name); }

std::string Catalog::scan_of(const Table& table) const {
  return (table.kind == 'r' || table.kind == 'f' ? "ONLY " : "") + name_of(table);
}

}  // namespace spind::model
