#include "core/plan/steps/retype.h"

#include "core/plan/repair/saved.h"
#include "core/plan/sql/rows.h"
#include "core/plan/steps/warnings.h"

namespace spind::plan {
namespace {

constexpr const char* kRewrites =
    "Rewrites the table and its indexes, and blocks reads and writes until it is done.";

// The rows whose value would fail to convert, or come out as another: 'Absent' as 'A', '007' as 7.
std::string is_altered(const Binding& binding, const OperandPair& pair) {
  const Catalog& catalog = binding.catalog;
  const std::string source = dep_column(binding, pair);
  Operand changed = pair.ref;
  changed.is_domain = false;
  const std::string is_same =
      subst(R"((%s COLLATE "C") = (%s COLLATE "C"))",
            as_text(changed, converted(catalog, pair, source)), as_text(pair.dep, source));
  return subst("%s IS NOT NULL AND NOT (%s)", source, if_castable(catalog, pair, source, is_same));
}

std::string alter_type(const Catalog& catalog, const Table& table, const Column& column,
                       const std::string& value, bool drops_default) {
  const std::string name = catalog.quoted(column.name);
  const bool has_own_collation = column.collation != catalog.types.at(column.type).collation;
  return subst("ALTER TABLE %s %sALTER COLUMN %s TYPE %s%s USING %s", catalog.name_of(table),
               drops_default ? subst("ALTER COLUMN %s DROP DEFAULT, ", name) : "", name,
               column.declared_type,
               has_own_collation ? " COLLATE " + catalog.collations.at(column.collation).sql : "",
               value);
}

std::string users_warning(const Column& column) {
  if (column.users.empty()) return {};
  return subst("Drop these first, and create them again afterwards: %s.", join(column.users, ", "));
}

}  // namespace

Column retyped(const Binding& binding, const OperandPair& pair) {
  Column column = *binding.dep.find_column(pair.dep.name);
  column.type = pair.ref.type->id;
  column.declared_type = pair.ref.type->sql;
  column.collation = pair.ref.collation;
  return column;
}

// The old default is kept where the server can convert it: between numbers, and to a string.
Step type_step(const Subject& subject, const OperandPair& pair, const std::string& is_repaired) {
  const Binding& binding = subject.binding;
  const Catalog& catalog = binding.catalog;
  const Column& column = *binding.dep.find_column(pair.dep.name);
  const std::string name = catalog.quoted(column.name);
  const std::string table = catalog.name_of(binding.dep);
  const bool loses_default = !column.default_sql.empty() && pair.ref.type->category != 'S' &&
                             !(pair.dep.is_number() && pair.ref.is_number());
  // The change reaches inheritance children too.
  const std::string altered_rows =
      subst("FROM %s AS dep WHERE %s", table, is_altered(binding, pair));
  const Strings values = subject.peek(
      binding, subst(R"(SELECT DISTINCT left(%s, 40) COLLATE "default" %s%s ORDER BY 1 LIMIT 5)",
                     as_text(pair.dep, dep_column(binding, pair)), altered_rows,
                     is_repaired.empty() ? "" : subst(" AND (%s) IS NOT TRUE", is_repaired)));

  const SavedTable record(subject, Saving::kType, {column.name});
  Statements block = reading_settings(binding);
  append(block,
         {when("NOT " + has_type(catalog, binding.dep, column), {"RETURN"}), "LOCK TABLE " + table,
          stop_if(subst("EXISTS (SELECT %s)", altered_rows),
                  {subst("some values of %s would be lost or altered as %s", name,
                         pair.ref.type->title),
                   "Repair them first. The notes of the plan name some."})});
  append(block, record.creation(false, true));
  append(block, {record.check(), alter_type(catalog, binding.dep, retyped(binding, pair),
                                            converted(catalog, pair, name), loses_default)});
  return {
      do_block(binding, block), lock_with_heirs(catalog, "ACCESS EXCLUSIVE", binding.dep),
      join(
          {subst("Changes %s from %s to %s, so queries that compare it with the old type may fail.",
                 name, column.declared_type, pair.ref.type->title),
           kRewrites,
           values.empty()
               ? ""
               : subst("%s%s.", kRefusedValues, join(spell_each(values, sql_literal), ", ")),
           users_warning(column),
           loses_default ? subst("The default, %s, is dropped.", column.default_sql) : "",
           sharing_default(catalog, binding.dep, column.name) == catalog.tree_of(binding.dep)
               ? ""
               : "Some partitions have a default of their own, which an undo does not keep."},
          " ")};
}

// Values that were written since may not fit the old type, as '02134' does not an integer.
Step type_undo_step(const Binding& binding, const Table& record) {
  const Catalog& catalog = binding.catalog;
  const Column& before = record.columns.at(0);
  const Operand old_side = operand_of(catalog, before);
  const std::string table = catalog.name_of(binding.dep);
  const std::string name = catalog.quoted(before.name);
  const std::string text =
      as_text(operand_of(catalog, *binding.dep.find_column(before.name)), name);
  Statements block{
      when(subst("NOT (%s)", is_still(catalog, record)), {"RETURN"}),
      "SET LOCAL extra_float_digits = 1",
      "SET LOCAL row_security = off",
      "LOCK TABLE " + table,
      stop_if(subst(R"(EXISTS (SELECT FROM %s WHERE (%s COLLATE "C") <> (%s COLLATE "C")))", table,
                    as_text(old_side, subst("%s::%s", text, before.declared_type)), text),
              {subst("some values of %s would be altered as %s", name, before.declared_type),
               "Change or remove them, and run the script again."}),
      alter_type(catalog, binding.dep, before, subst("%s::%s", text, old_side.type->sql), true)};
  for (const Table* part : shared_default(catalog, binding.dep, record)) {
    if (before.default_sql.empty()) break;
    block.emplace_back(subst("ALTER TABLE %s ALTER COLUMN %s SET DEFAULT %s",
                             part->has_heirs ? table : "ONLY " + catalog.name_of(*part), name,
                             before.default_sql));
  }
  block.emplace_back("DROP TABLE " + catalog.name_of(record));
  return {do_block(binding, block), lock_with_heirs(catalog, "ACCESS EXCLUSIVE", binding.dep),
          subst("Gives %s its old type. %s", name, kRewrites)};
}

}  // namespace spind::plan
