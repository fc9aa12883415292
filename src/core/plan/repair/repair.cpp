#include "core/plan/repair/repair.h"

#include "core/plan/history_tables.h"
#include "core/plan/repair/corrections.h"
#include "core/plan/repair/nulls.h"
#include "core/plan/repair/parents.h"
#include "core/plan/repair/side_effects.h"
#include "core/plan/sql/rows.h"

namespace spind::plan {
namespace {

std::string all_of(const Strings& tests) { return join(tests, subst("%s      AND ", kBreak)); }

std::string negated(const std::string& test) { return test.empty() ? "" : "NOT " + test; }

// The rows that the last count showed of these kinds, but no more than there are.
std::int64_t shown_of(const Subject& subject, std::int64_t found, bool orphans, bool placeholders) {
  if (!subject.last_count) return found;
  const Tally& tally = *subject.last_count;
  return std::min(found, (orphans ? tally.orphan_rows : 0) +
                             (placeholders ? tally.placeholder_rows : 0) +
                             tally.deleted_orphan_rows.value_or(0));
}

std::string why_unrepairable(const Binding& binding) {
  if (!binding.relationship.subpath.empty()) {
    return "The values lie inside a column, and the scripts repair whole columns.";
  }
  if (binding.ref.has_heirs) {
    return "The parent has inheritance children, which the scripts do not follow.";
  }
  const std::string mismatch = type_mismatch(binding);
  return mismatch.empty() ? "" : subst("The columns cannot be compared: %s.", mismatch);
}

void check_strategy(const Subject& subject, Saving saving) {
  const Binding& binding = subject.binding;
  const auto refuse_if = [&](const std::string& why, const std::string& hint = "") {
    if (!why.empty()) throw refusal(subject, saving, why, hint);
  };
  refuse_if(why_unrepairable(binding));
  if (saving == Saving::kInsertParent) return refuse_if(why_no_new_parents(binding));
  if (!std::ranges::all_of(binding.catalog.tree_of(binding.dep), &Table::is_ordinary)) {
    refuse_if("Only ordinary tables can be repaired.");
  }
  if (saving == Saving::kSetNull && columns_to_null(binding).empty()) {
    refuse_if("The columns cannot be null: they are generated, or belong to a key of their table.");
  }
}

void set_null(Change& change) {
  const Binding& binding = change.binding;
  const Catalog& catalog = binding.catalog;
  Strings assignments;
  for (const std::string& name : change.columns) {
    assignments.push_back(catalog.quoted(name) + " = NULL");
    if (!binding.dep.find_column(name)->not_null) continue;
    change.drops_not_null = true;
    change.preparations.emplace_back(subst("ALTER TABLE %s ALTER COLUMN %s DROP NOT NULL",
                                           catalog.name_of(binding.dep), catalog.quoted(name)));
    change.note += subst(" Drops NOT NULL, so programs that read %s must be ready for nulls.",
                         catalog.quoted(name));
  }
  if (const Index* index = lapsing_unique_index(binding)) {
    change.note +=
        subst(" The unique index %s on (%s) will no longer check these rows.",
              catalog.quoted(index->name), catalog.quoted(binding.dep.names_of(index->columns)));
  }
  change.update(assignments, join(spell_each(change.columns,
                                             [&](const std::string& name) {
                                               return subst("dep.%s IS NOT DISTINCT FROM NULL",
                                                            catalog.quoted(name));
                                             }),
                                  " AND "));
}

void delete_rows(Change& change) {
  change.statement = {subst(lines(R"(WITH deleted AS (
    DELETE FROM %s AS dep
    WHERE %s
    RETURNING dep.*)
INSERT INTO %s SELECT * FROM deleted)"),
                            change.binding.catalog.scan_of(change.binding.dep),
                            change.is_in_batch(), change.saved.name()),
                      "GET DIAGNOSTICS own = ROW_COUNT"};
}

Strings columns_changed_by(const Binding& binding, Saving saving) {
  if (saving == Saving::kSetNull) return columns_to_null(binding);
  return saving == Saving::kCorrect ? correctable_columns(binding) : Strings{};
}

// The targets, the count and the first words of the note must be set.
void complete(Change& change) {
  switch (change.saving) {
    case Saving::kInsertParent:
      return insert_parents(change);
    case Saving::kSetNull:
      set_null(change);
      break;
    case Saving::kCorrect:
      correct(change);
      break;
    default:
      delete_rows(change);
  }
  // The neighbours are bound to today's types.
  if (&change.binding != &change.subject.binding) return;
  change.guards = protect_neighbours(change.subject, change.saving, change.columns, change.targets);
}

Saving strategy_named(const std::optional<std::string>& typed) {
  for (const Saving saving :
       {Saving::kCorrect, Saving::kSetNull, Saving::kDelete, Saving::kInsertParent}) {
    if (typed && as_keyword(*typed) == name_of(saving)) return saving;
  }
  throw Error(sqlstate::kInvalidParameter,
              {"invalid strategy " + (typed ? sql_literal(*typed) : "NULL"),
               "Valid strategies are correct, set_null, delete and insert_parent."});
}

std::string action_on(Saving saving, std::int64_t rows) {
  return subst(saving == Saving::kDelete    ? "Deletes %s."
               : saving == Saving::kSetNull ? "Sets the reference to null in %s."
               : saving == Saving::kCorrect ? "Gives %s the spelling of the one parent that fits."
                                            : "Inserts parents, with their defaults, for %s.",
               counted(rows, "row", "rows"));
}

// Which of the rows with no parent a strategy takes, and what it says of the others.
class Selection {
 public:
  Selection(const Subject& subject, Saving saving) : subject_(subject) {
    const Binding& binding = subject.binding;
    // A placeholder means "none", so its row is not deleted, and gets a parent only if it must.
    takes_placeholders =
        saving == Saving::kSetNull ||
        (saving == Saving::kInsertParent &&
         (columns_to_null(binding).empty() || lapsing_unique_index(binding) != nullptr));
    const std::string placeholder = is_placeholder(binding);
    const std::string near_miss = is_near_miss(binding);
    tests_ = {is_violation(binding)};
    rows = subject.count(tests_[0]);
    if (!takes_placeholders) keep(negated(placeholder), "with a placeholder");
    if (saving == Saving::kCorrect) {
      keep(near_miss.empty() ? "false" : near_miss, "with no parent in any spelling");
      keep(
          correctable_columns(binding).empty() ? "false" : is_correctable(binding),
          "with several parents that nearly match, one that the column cannot hold, or a twin in a "
          "unique index");
      return;
    }
    if (takes_placeholders && !placeholder.empty() && !near_miss.empty()) {
      keep(subst("(%s OR NOT %s)", placeholder, near_miss), kNearMisses);
    } else {
      keep(negated(near_miss), kNearMisses);
    }
    if (saving == Saving::kInsertParent) keep(fits_parent(binding), "that the parent cannot hold");
  }

  [[nodiscard]] std::string targets() const { return all_of(tests_); }

  bool takes_placeholders = false;
  std::int64_t rows = 0;
  std::string left_alone;

 private:
  static constexpr const char* kNearMisses = "with a near miss, to be mended by correct or by hand";

  void keep(const std::string& test, const char* others) {
    if (test.empty()) return;
    tests_.push_back(test);
    const std::int64_t left = rows == 0 ? 0 : rows - subject_.count(targets());
    rows -= left;
    if (left > 0) left_alone += subst(" Leaves alone %s %s.", counted(left, "row", "rows"), others);
  }

  const Subject& subject_;
  Strings tests_;
};

// A null would switch a unique index off, so there the placeholder gets a parent if it can.
Steps placeholder_steps(const Subject& subject, const std::string& targets, std::int64_t rows) {
  const Binding& binding = subject.binding;
  const Catalog& catalog = binding.catalog;
  const Index* unique = lapsing_unique_index(binding);
  const bool gets_parent = unique != nullptr && why_no_new_parents(binding).empty() &&
                           subject.count(all_of({targets, fits_parent(binding)})) == rows;
  const Saving saving = gets_parent ? Saving::kInsertParent : Saving::kSetNull;
  check_strategy(subject, saving);
  Change change(subject, binding, saving, columns_changed_by(binding, saving));
  change.shown = shown_of(subject, rows, false, true);
  change.targets = targets;
  if (gets_parent) {
    change.note = subst(
        "Inserts a parent, with its defaults, for the placeholder in %s. It is part of the unique "
        "index %s on (%s), which would no longer check a null.",
        counted(rows, "row", "rows"), catalog.quoted(unique->name),
        catalog.quoted(binding.dep.names_of(unique->columns)));
    complete(change);
    return change.steps();
  }
  change.note = subst(
      "Turns the placeholder in %s into null. Writers must change first: once the constraint "
      "exists, it rejects every new placeholder.",
      counted(rows, "row", "rows"));
  complete(change);
  if (placeholder_default(binding)) {
    const Column& column = binding.dep.column(binding.relationship.dep_attnums[0]);
    change.drops_default = true;
    for (const Table* part : sharing_default(catalog, binding.dep, column.name)) {
      change.conclusions.emplace_back(subst("ALTER TABLE ONLY %s ALTER COLUMN %s DROP DEFAULT",
                                            catalog.name_of(*part), catalog.quoted(column.name)));
    }
    change.note += subst(" Then drops the default, %s.", column.default_sql);
  }
  return change.steps();
}

// A plan goes on without a repair that is refused.
Preparation attempt(const char* what, const std::function<Preparation()>& prepare) {
  try {
    return prepare();
  } catch (const Error& error) {
    if (error.sqlstate() != sqlstate::kWrongState) throw;
    return {.why_not = subst("The %s stay, and validation fails on them. %s", what,
                             error.message().detail)};
  }
}

}  // namespace

Steps repair_script(const Subject& subject, const std::optional<std::string>& strategy) {
  const Binding& binding = subject.binding;
  const Saving saving = strategy_named(strategy);
  check_strategy(subject, saving);
  if (const std::string history = why_history(binding, true);
      !history.empty() && (saving == Saving::kDelete || saving == Saving::kSetNull)) {
    throw refusal(subject, saving, history + '.',
                  subst("If it is not, first add its constraint with spind_ddl(%s, on_delete => "
                        "'no action').",
                        subject.id));
  }

  const Selection selection(subject, saving);
  if (selection.rows == 0) {
    return as_script(
        binding, {{do_block(binding, {recount(subject, saving, binding.dep_columns())}),
                   "ACCESS SHARE on both tables",
                   (binding.catalog.server->schema.empty() ? "Changes no row."
                                                           : "Changes no row, and counts again.") +
                       selection.left_alone}});
  }
  Change change(subject, binding, saving, columns_changed_by(binding, saving));
  change.targets = selection.targets();
  change.shown = shown_of(subject, selection.rows, true, selection.takes_placeholders);
  if (selection.rows > with_margin(change.shown)) {
    throw refusal(
        subject, saving,
        subst("It would change %s, but the last count showed %s.",
              counted(selection.rows, "row", "rows"), change.shown),
        subst("Look at spind_orphans(%1). To go on, call spind_recount(%1).", subject.id));
  }
  change.note = action_on(saving, selection.rows);
  if (const auto deleted = subject.last_count.value_or(Tally{}).deleted_orphan_rows; deleted > 0) {
    change.note += " That takes in the soft-deleted rows.";
  }
  change.note += selection.left_alone;
  complete(change);
  return as_script(binding, change.steps());
}

Preparation placeholders_for_plan(const Subject& subject) {
  const Binding& binding = subject.binding;
  const std::optional<Tally>& last = subject.last_count;
  if (is_placeholder(binding).empty() ||
      (last && last->placeholder_rows == 0 && last->deleted_orphan_rows.value_or(0) == 0)) {
    return {};
  }
  const std::string targets = all_of({is_violation(binding), is_placeholder(binding)});
  const std::int64_t rows = subject.count(targets);
  if (rows == 0) return {};
  return attempt("placeholders", [&] {
    return Preparation{placeholder_steps(subject, targets, rows), targets};
  });
}

Preparation correction_for_plan(const Subject& subject, const Binding& binding) {
  if (correctable_columns(binding).empty()) return {};
  const bool is_today = &binding == &subject.binding;
  const std::string rows_today =
      all_of({is_orphan(subject.binding),
              is_today ? is_correctable(binding) : is_near_miss(subject.binding)});
  const std::int64_t rows = subject.count(rows_today);
  if (rows == 0) return {};
  return attempt("near misses", [&] {
    Change change(subject, binding, Saving::kCorrect, correctable_columns(binding));
    change.targets = all_of({is_orphan(binding), is_correctable(binding)});
    change.shown = shown_of(subject, rows, true, false);
    change.note = action_on(Saving::kCorrect, rows);
    complete(change);
    return Preparation{change.steps(), is_today ? rows_today : ""};
  });
}

}  // namespace spind::plan
