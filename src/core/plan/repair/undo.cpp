#include "core/plan/repair/undo.h"

#include "core/plan/repair/change.h"
#include "core/plan/repair/side_effects.h"
#include "core/plan/sql/citus.h"
#include "core/plan/sql/rows.h"
#include "core/plan/steps/constraint.h"
#include "core/plan/steps/indexes.h"
#include "core/plan/steps/retype.h"

namespace spind::plan {
namespace {

Error cannot_undo(const Subject& subject, std::string detail, std::string hint) {
  return {sqlstate::kWrongState,
          {subst("cannot undo the changes for suggestion %s", subject.id), std::move(hint),
           std::move(detail)}};
}

// Undoes one repair.  A row leaves the saved table as it is put back, so nothing happens twice. One
// that has changed since the repair stays there, and is not overwritten.
class Restoration {
 public:
  Restoration(const Subject& subject, const Saved& saved)
      : subject_(subject),
        binding_(subject.binding),
        catalog_(binding_.catalog),
        saved_(saved),
        rows_(catalog_.tables.at(saved.id)),
        changed_(changed_table(binding_, saved.saving)),
        name_(catalog_.name_of(rows_)) {
    for (const Column& column : changed_.columns) {
      if (!column.is_generated && rows_.find_column(column.name) != nullptr) {
        columns_.push_back(column.name);
      }
    }
    for (const std::string& name : saved.columns) {
      if (!contains(columns_, name)) throw lacks_column(rows_, name);
    }
    for (const Column& column : rows_.columns) {
      if (saved.saving == Saving::kDelete && changed_.find_column(column.name) == nullptr) {
        throw lacks_column(changed_, column.name);
      }
    }
  }

  // Even a constraint that is NOT VALID rejects the rows, so it is set aside for the transaction.
  [[nodiscard]] Steps steps(const std::vector<PlacedKey>& constraints) const {
    Statements block{unless_done(), "SET LOCAL extra_float_digits = 1",
                     "SET LOCAL row_security = off"};
    for (const PlacedKey& each : constraints) block.emplace_back(each.drop(catalog_));
    const Statements write = restore();
    append(block, is_published() ? unpublished(name_, write) : write);
    for (const PlacedKey& each : constraints) block.push_back(each.add_again(catalog_));

    Steps all{{do_block(binding_, block, {"written numeric", "own numeric", "lost bigint"}),
               constraints.empty() ? lock_on(catalog_, "ROW EXCLUSIVE", changed_)
                                   : lock_with_parent(binding_, "ACCESS EXCLUSIVE", binding_.dep),
               note(constraints)}};
    for (const std::string& name : saved_.columns) append(all, column_steps(name));
    all.push_back(drop_step());
    return all;
  }

 private:
  [[nodiscard]] bool is_published() const { return rows_.saving_place.is_published; }

  [[nodiscard]] Error lacks_column(const Table& table, const std::string& name) const {
    return cannot_undo(
        subject_, subst("%s has no column %s.", catalog_.name_of(table), catalog_.quoted(name)),
        subst("If you have renamed or dropped the column, do so in %s too.", name_));
  }

  [[nodiscard]] Statement unless_done() const {
    return when("NOT " + is_still(catalog_, rows_), {"RETURN"});
  }

  [[nodiscard]] Statement unless_all_are_back() const {
    return stop_if(subst("EXISTS (SELECT FROM %s)", name_),
                   {subst("some rows of %s were not put back", name_),
                    "They have changed since the repair, a later repair must be undone first, or a "
                    "step above failed. To give them up, delete them there. Then run the script "
                    "again."});
  }

  [[nodiscard]] std::string note(const std::vector<PlacedKey>& constraints) const {
    const bool inserts = saved_.saving == Saving::kDelete;
    const bool deletes = saved_.saving == Saving::kInsertParent;
    const Strings triggers = triggers_on(
        catalog_, changed_,
        inserts ? &Trigger::on_insert : (deletes ? &Trigger::on_delete : &Trigger::on_update));
    return join(
        {subst(inserts   ? "Inserts the rows of %s again."
               : deletes ? "Deletes the parents in %s, unless they have been changed since, or "
                           "another key uses them."
                         : "Puts back the values in %s, unless they have been changed since.",
               name_),
         triggers.empty() ? "" : subst("It fires %s.", join(triggers, ", ")),
         constraints.empty() ? "" : "Your own constraint on these columns becomes NOT VALID."},
        " ");
  }

  // Each row that is put back also leaves the saved table.
  [[nodiscard]] Statements restore() const {
    const char* hint = "Nothing was changed. Deal with those rows, or disable the trigger, first.";
    if (saved_.saving != Saving::kDelete) {
      return without_side_effects(
          binding_,
          {saved_.saving == Saving::kInsertParent ? delete_parents() : update_rows(),
           "GET DIAGNOSTICS own = ROW_COUNT", "own := 2 * own"},
          hint);
    }
    Statements all = without_side_effects(binding_, {insert_rows()}, hint);
    append(all, {stop_if("lost > 0", {"a trigger or a column's new type would alter the saved rows",
                                      "Nothing was changed. Disable the trigger, or undo the "
                                      "change of type, first."}),
                 "DELETE FROM " + name_});
    return all;
  }

  [[nodiscard]] std::string insert_rows() const {
    const Strings values = spell_each(columns_, [&](const std::string& name) {
      const Column& now = *changed_.find_column(name);
      const std::string& type = catalog_.types.at(now.type).sql;
      return catalog_.quoted(name) +
             (now.type == rows_.find_column(name)->type ? "" : "::text::" + type);
    });
    return subst(lines(R"(WITH restored AS (
    INSERT INTO %1 (%2) OVERRIDING SYSTEM VALUE
    SELECT %3 FROM %4 RETURNING *)
SELECT 0, %5 INTO own, lost)"),
                 catalog_.name_of(changed_), catalog_.quoted(columns_), join(values, ", "), name_,
                 count_lost(catalog_, name_, "restored AS dep", columns_));
  }

  [[nodiscard]] std::string are_alike(const char* alias, const Strings& names) const {
    return printed(catalog_, alias, names) + " = " + printed(catalog_, "saved", names);
  }

  [[nodiscard]] std::string are_equal(const char* alias, const Strings& names) const {
    return join(spell_each(names,
                           [&](const std::string& name) {
                             const Operand side = operand_of(catalog_, *changed_.find_column(name));
                             const std::string column = '.' + catalog_.quoted(name);
                             return equal(catalog_, {side, side}, "saved" + column, alias + column);
                           }),
                " AND ");
  }

  // A parent stays for the rows of another key: for any if a constraint may take them along, and
  // else for those that were written since.  The older ones were orphans before the repair.
  [[nodiscard]] std::string delete_parents() const {
    Strings tests{are_equal("ref", binding_.ref_columns()), are_alike("ref", columns_)};
    for (const auto& [child, is_readable] : subject_.neighbours(changed_)) {
      const bool is_declared = constraint_for(child) != nullptr;
      if (child.ref.id != changed_.id || child.relationship == binding_.relationship ||
          !(is_declared || is_readable) || !type_mismatch(child).empty()) {
        continue;
      }
      const bool shows_age = !is_declared && child.relationship.subpath.empty() &&
                             child.dep.is_ordinary() && !has_shards(child);
      tests.push_back(subst("NOT EXISTS (SELECT FROM %s AS dep WHERE %s)", dependent_rows(child),
                            join({is_counted(child), is_child_of_ref(child),
                                  shows_age ? "age(dep.xmin) <= age(saved.xmin)" : ""},
                                 " AND ")));
    }
    return subst(lines("WITH deleted AS (\n    DELETE FROM %1 AS ref USING %2 AS saved\n"
                       "    WHERE %3\n    RETURNING ref.*)\n"
                       "DELETE FROM %2 AS saved USING deleted WHERE %4"),
                 catalog_.scan_of(changed_), name_, join(tests, subst("%s      AND ", kBreak)),
                 are_equal("deleted", binding_.ref_columns()));
  }

  // The primary key if the repair left it alone, and else all that it left alone.
  [[nodiscard]] Strings identity(bool& is_key) const {
    Strings names = lasting_key(changed_, saved_.columns);
    is_key = !names.empty() && std::ranges::all_of(names, [&](const std::string& name) {
      return contains(columns_, name);
    });
    if (!is_key) names = columns_;
    std::erase_if(names, [&](const std::string& name) { return contains(saved_.columns, name); });
    return names;
  }

  // What a saved row and the row that the repair made of it have in common in a changed column.
  [[nodiscard]] Strings spellings(const char* alias) const {
    Strings all;
    for (OperandPair pair : binding_.pairs) {
      if (saved_.saving != Saving::kCorrect || !contains(saved_.columns, pair.dep.name)) continue;
      pair.dep = operand_of(catalog_, *rows_.find_column(pair.dep.name));
      all.push_back(loosely(pair, pair.dep, subst("%s.%s", alias, catalog_.quoted(pair.dep.name))));
    }
    return all;
  }

  [[nodiscard]] std::string update_rows() const {
    Strings assignments;
    Strings as_left;
    for (const std::string& name : saved_.columns) {
      assignments.push_back(subst("%1 = saved.%1", catalog_.quoted(name)));
      if (saved_.saving == Saving::kSetNull) {
        as_left.push_back(subst("dep.%s IS NULL", catalog_.quoted(name)));
      }
    }
    bool is_key = false;
    const Strings names = identity(is_key);
    if (is_key) {
      const Strings now = spellings("dep");
      const Strings then = spellings("saved");
      for (std::size_t i = 0; i < now.size(); ++i) as_left.push_back(now[i] + " = " + then[i]);
      return subst(lines("WITH restored AS (\n    UPDATE %1 AS dep SET %2 FROM %3 AS saved\n"
                         "    WHERE %4 AND %5\n    RETURNING dep.*)\n"
                         "DELETE FROM %3 AS saved USING restored WHERE %6"),
                   catalog_.scan_of(changed_), join(assignments, ", "), name_,
                   are_equal("dep", names), join(as_left, " AND "),
                   are_equal("restored", names) + " AND " + are_alike("restored", saved_.columns));
    }
    if (has_shards(binding_)) {
      throw cannot_undo(subject_, "Citus can find the changed rows only by a primary key.",
                        subst("Their old values are in %s.", name_));
    }
    // Rows that are alike are interchangeable, so each saved one takes any that is still free.
    Strings likeness = spellings("dep");
    for (std::string& spelling : likeness) spelling += R"( COLLATE "C")";
    likeness.push_back(printed(catalog_, "dep", names));
    if (saved_.saving == Saving::kCorrect) {
      as_left.push_back(subst("EXISTS (SELECT FROM %s AS ref WHERE %s)",
                              catalog_.scan_of(binding_.ref), is_child_of_ref(binding_)));
    }
    return subst(lines(R"(WITH before AS (
    SELECT dep.ctid AS tid, %1 AS likeness, row_number() OVER (PARTITION BY %1) AS n
    FROM %2 AS dep),
after AS (
    SELECT dep.tableoid AS part, dep.ctid AS tid, %1 AS likeness,
           row_number() OVER (PARTITION BY %1) AS n
    FROM %3 AS dep WHERE %4),
restored AS (
    UPDATE %3 AS dep SET %5
    FROM before JOIN after USING (likeness, n) JOIN %2 AS saved ON saved.ctid = before.tid
    WHERE dep.tableoid = after.part AND dep.ctid = after.tid
    RETURNING before.tid, %6 AS is_back)
DELETE FROM %2 WHERE ctid IN (SELECT tid FROM restored WHERE is_back))"),
                 subst("pg_catalog.concat_ws(' ', %s)", join(likeness, ", ")), name_,
                 catalog_.scan_of(changed_), join(as_left, " AND "), join(assignments, ", "),
                 are_alike("dep", saved_.columns));
  }

  // These wait until all rows are back, since the rest may be in the hands of another repair.
  [[nodiscard]] Steps column_steps(const std::string& name) const {
    const Column& before = *rows_.find_column(name);
    const Column& now = *changed_.find_column(name);
    Steps all;
    if (!before.default_sql.empty() && now.default_sql != before.default_sql) {
      Statements block{unless_done(), unless_all_are_back()};
      for (const Table* part : shared_default(catalog_, changed_, rows_)) {
        block.emplace_back(subst("ALTER TABLE ONLY %s ALTER COLUMN %s SET DEFAULT %s",
                                 catalog_.name_of(*part), catalog_.quoted(name),
                                 before.default_sql));
      }
      all.push_back({do_block(binding_, block), lock_on(catalog_, "ACCESS EXCLUSIVE", changed_),
                     "Reads no rows. The plan dropped this default."});
    }
    if (before.not_null && !now.not_null) append(all, not_null_steps(name));
    return all;
  }

  // With a valid check in place, SET NOT NULL need not scan under its lock.
  [[nodiscard]] Steps not_null_steps(const std::string& name) const {
    const std::string table = catalog_.name_of(changed_);
    const std::string column = catalog_.quoted(name);
    const std::string strongest = lock_with_heirs(catalog_, "ACCESS EXCLUSIVE", changed_);
    const std::string check_name = fit_name(catalog_, name, "_spind_not_null");
    const auto alter = [&](const char* action) {
      return subst("ALTER TABLE %s %s", table, subst(action, catalog_.quoted(check_name), column));
    };
    const auto if_check = [&](const char* more, Statements then) {
      return when(has_constraint(catalog_, changed_, check_name, more), std::move(then));
    };
    const Statements add{
        unless_done(), unless_all_are_back(), "SET LOCAL row_security = off",
        stop_if(subst("EXISTS (SELECT FROM %s WHERE %s IS NOT DISTINCT FROM NULL)", table, column),
                {subst("%s cannot be NOT NULL again, since others have written nulls", column),
                 "Replace them, and run the script again."}),
        when("NOT " + has_constraint(catalog_, changed_, check_name),
             {alter("ADD CONSTRAINT %1 CHECK (%2 IS DISTINCT FROM NULL) NOT VALID")})};
    const Statements finish{if_check(" AND convalidated", {alter("ALTER COLUMN %2 SET NOT NULL")}),
                            if_check("", {alter("DROP CONSTRAINT %1")})};
    return {{do_block(binding_, add), strongest,
             "Reads no rows under its lock. From here on, new nulls are rejected."},
            {do_block(binding_, {if_check("", {alter("VALIDATE CONSTRAINT %1")})}),
             lock_on(catalog_, "SHARE UPDATE EXCLUSIVE", changed_),
             "Checks the rows while reads and writes go on."},
            {do_block(binding_, finish), strongest, "Reads no rows."}};
  }

  [[nodiscard]] Step drop_step() const {
    Statements block{unless_done(), unless_all_are_back()};
    for (const std::string& name : saved_.columns) {
      if (!rows_.find_column(name)->not_null) continue;
      block.push_back(stop_if(
          subst("(SELECT NOT attnotnull FROM pg_attribute WHERE attrelid = %s AND attname = %s)",
                regclass(catalog_.name_of(changed_)), sql_literal(name)),
          {subst("%s is not yet NOT NULL again", catalog_.quoted(name)),
           "Replace its nulls, and run the script again."}));
    }
    block.emplace_back("DROP TABLE " + name_);
    if (rows_.schema.starts_with(kSavedPrefix)) {
      block.emplace_back(
          subst(lines("BEGIN\n    DROP SCHEMA %s;\n"
                      "EXCEPTION WHEN dependent_objects_still_exist THEN NULL;\nEND"),
                catalog_.quoted(rows_.schema)));
    }
    block.push_back(recount(subject_, saved_.saving, saved_.columns));
    return {do_block(binding_, block), "ACCESS EXCLUSIVE on the saved rows",
            "Drops their table, if all is as it was."};
  }

  const Subject& subject_;
  const Binding& binding_;
  const Catalog& catalog_;
  const Saved& saved_;
  const Table& rows_;
  const Table& changed_;
  std::string name_;
  // Those that both tables have, and that can be written.
  Strings columns_;
};

// Anyone who may create a table could have written its comment, and its rows.
void check_owner(const Subject& subject, const Saved& saved) {
  const Catalog& catalog = subject.binding.catalog;
  const Table& rows = catalog.tables.at(saved.id);
  const Table& changed = changed_table(subject.binding, saved.saving);
  if (rows.owner == changed.owner) return;
  throw cannot_undo(
      subject,
      subst("%s and %s have different owners.", catalog.name_of(rows), catalog.name_of(changed)),
      "Give the saved rows to the table's owner if you trust them, or drop them.");
}

// What was saved under a column's old type waits until it has that again.  A restore keeps no order
// but that of the names.
std::vector<Saved> in_order_of_undoing(const Subject& subject) {
  const Binding& binding = subject.binding;
  std::vector<Saved> all = saved_for(binding, subject.id);
  const auto has_other_type = [&](const Saved& saved) {
    return std::ranges::any_of(binding.dep_columns(), [&](const std::string& name) {
      const Column* then = binding.catalog.tables.at(saved.id).find_column(name);
      return saved.saving != Saving::kInsertParent && then != nullptr &&
             then->type != binding.dep.find_column(name)->type;
    });
  };
  std::ranges::stable_sort(all, {}, [&](const Saved& saved) {
    return saved.saving == Saving::kType ? 1 : (has_other_type(saved) ? 2 : 0);
  });
  return all;
}

}  // namespace

Steps undo_script(const Subject& subject) {
  const Binding& binding = subject.binding;
  const Catalog& catalog = binding.catalog;
  if (!binding.relationship.subpath.empty()) return {};
  // A polymorphic relationship shares its columns with others, and has no plan of its own.
  const bool has_plan = !binding.relationship.is_polymorphic();
  const ConstraintUndo constraints = has_plan ? constraint_undo(binding) : ConstraintUndo{};
  Steps steps = constraints.steps;
  if (has_plan) append(steps, index_undo_steps(binding));

  const std::vector<Saved> all_saved = in_order_of_undoing(subject);
  // Each step is written for the types that those before it leave.
  Table table = binding.dep;
  for (const Saved& saved : all_saved) {
    check_owner(subject, saved);
    for (const PlacedKey& each : constraints.remaining) {
      if (saved.saving != Saving::kType && can_add_unvalidated(catalog, *each.table)) continue;
      throw cannot_undo(subject,
                        subst("Constraint %s is in the way, and no plan added it.",
                              catalog.quoted(each.key->name)),
                        "Drop it first.");
    }
    const Subject then = subject.with(table);
    if (saved.saving != Saving::kType) {
      append(steps, Restoration(then, saved).steps(constraints.remaining));
      continue;
    }
    const Table& record = catalog.tables.at(saved.id);
    const auto column = std::ranges::find(table.columns, record.columns.at(0).name, &Column::name);
    if (column == table.columns.end()) {
      throw cannot_undo(subject, subst("%s names another column.", catalog.name_of(record)),
                        "If you have renamed the column, rename it there too.");
    }
    steps.push_back(type_undo_step(then.binding, record));
    column->type = record.columns[0].type;
    column->collation = record.columns[0].collation;
    column->default_sql = record.columns[0].default_sql;
  }
  for (const PlacedKey& each : constraints.remaining) {
    const bool is_added_again = !all_saved.empty() || each.key->inherited_from != 0;
    if (is_added_again && each.key->is_valid && can_add_unvalidated(catalog, *each.table)) {
      steps.push_back(each.validate_again(binding));
    }
  }
  return as_script(binding, steps);
}

}  // namespace spind::plan
