#include "core/plan/repair/change.h"

#include "core/model/words.h"
#include "core/plan/repair/side_effects.h"
#include "core/plan/sql/citus.h"
#include "core/plan/sql/rows.h"

namespace spind::plan {
namespace {

constexpr int kBatchRows = 5000;
constexpr const char* kIsListed = "dep.tableoid = batch.part AND dep.ctid = ANY (batch.tids)";

constexpr const char* kRolledBack =
    "This batch was rolled back. Disable the trigger, deal with the rows yourself, or use another "
    "strategy.";

// A trigger may well keep these current.
bool is_stamp(const Catalog& catalog, const Column& column) {
  return column.is_generated || operand_of(catalog, column).type->category == 'D' ||
         tells_of_changes(split_words(column.name));
}

}  // namespace

Statement recount(const Subject& subject, Saving saving, const Strings& columns) {
  if (subject.binding.catalog.server->schema.empty()) return "";
  const Table& table = changed_table(subject.binding, saving);
  const std::string overlap = columns.empty() ? ""
                                              : subst(" AND dep_columns && ARRAY[%s]",
                                                      join(spell_each(columns, sql_literal), ", "));
  return subst(
      lines("BEGIN\n    PERFORM %1.spind_recount(id) FROM (\n"
            "        SELECT %2::bigint AS id UNION SELECT id FROM %1.spind_fk_suggestions\n"
            "        WHERE %3_schema = %4 AND %3_table = %5%6) AS stale;\n"
            "EXCEPTION WHEN OTHERS THEN\n"
            "    RAISE WARNING 'the status was not brought up to date: %%', SQLERRM;\nEND"),
      subject.binding.catalog.server->schema, subject.id,
      saving == Saving::kInsertParent ? "ref" : "dep", sql_literal(table.schema),
      sql_literal(table.name), overlap);
}

Change::Change(const Subject& of, const Binding& on, Saving kind, Strings changed_columns)
    : subject(of),
      binding(on),
      saving(kind),
      columns(std::move(changed_columns)),
      saved(of, kind, columns) {}

// Citus cannot find rows again by their ctid, and a published table of saved rows is rewritten at
// each commit.
bool Change::is_batched() const {
  return !has_shards(binding) && !changed_table(binding, saving).saving_place.is_published;
}

std::string Change::is_in_batch() const {
  if (!is_batched()) return targets;
  return subst(lines("%s\n      AND %s"), kIsListed, is_violation(binding));
}

void Change::update(const Strings& assignments, const std::string& is_done,
                    const std::string& sources, const std::string& is_joined) {
  const Catalog& catalog = binding.catalog;
  Strings untouched;
  for (const Column& column : binding.dep.columns) {
    if (!contains(columns, column.name) && !is_stamp(catalog, column))
      untouched.push_back(column.name);
  }
  const bool has_sources = !sources.empty();
  statement = {subst(lines(R"(WITH %1saved AS (
    INSERT INTO %2 SELECT dep.* FROM %3 AS dep%4
    WHERE %5 RETURNING *),
changed AS (
    UPDATE %3 AS dep SET %6%7
    WHERE %5 RETURNING dep.*)
SELECT count(*), %8 INTO own, lost FROM changed)"),
                     has_sources ? subst(lines("ref AS MATERIALIZED %s,\n"), sources) : "",
                     saved.name(), catalog.scan_of(binding.dep), has_sources ? ", ref" : "",
                     join({is_in_batch(), is_joined}, subst("%s      AND ", kBreak)),
                     join(assignments, ", "), has_sources ? " FROM ref" : "",
                     count_lost(catalog, "saved", "changed AS dep WHERE " + is_done, untouched))};
  checks.push_back(stop_if(
      "lost > 0", {"a trigger holds back the change, or alters other values", kRolledBack}));
}

Strings Change::triggers() const {
  return triggers_on(binding.catalog, changed_table(binding, saving),
                     saving == Saving::kDelete         ? &Trigger::on_delete
                     : saving == Saving::kInsertParent ? &Trigger::on_insert
                                                       : &Trigger::on_update);
}

// What an earlier run of the script has saved counts too.
Statements Change::limit_check(const std::string& rows) const {
  return {subst("total := %s(SELECT count(*) FROM %s)", rows, saved.name()),
          when(subst("total > %s", with_margin(shown)),
               {subst(lines("RAISE 'the script would change %% rows, but %s shown', total\n"
                            "    USING HINT = 'Look at the orphans of suggestion %2. To go on, "
                            "recount it and print the script again.'"),
                      counted(shown, "was", "were"), subject.id)})};
}

Statements Change::search() const {
  const std::string rows =
      subst(lines("FROM %s AS dep\nWHERE %s"), binding.catalog.scan_of(binding.dep), targets);
  Statements all{
      subst(lines(is_batched() ? "SELECT count(*), pg_catalog.array_agg(dep.tableoid), "
                                 "pg_catalog.array_agg(dep.ctid) INTO total, parts, tids\n%s"
                               : "SELECT count(*) INTO total\n%s"),
            rows)};
  append(all, limit_check("total + "));
  return all;
}

Statements Change::write() const {
  Statements all;
  // An update saves its rows by a scan of their own, so nobody may change them in between.
  if (!columns.empty() && !has_shards(binding)) {
    all.emplace_back(subst(lines("PERFORM FROM %s AS dep\nWHERE %s FOR NO KEY UPDATE"),
                           binding.catalog.scan_of(binding.dep),
                           is_batched() ? kIsListed : targets));
  }
  append(all, without_side_effects(binding, statement, kRolledBack));
  if (columns.empty()) {
    // '042' gets the parent 42, and is then a near miss.
    const bool converts = std::ranges::any_of(binding.pairs, [&](const OperandPair& pair) {
      return !can_reference(binding.catalog, pair.dep, pair.ref);
    });
    all.push_back(
        stop_if(subst(lines("EXISTS (SELECT FROM %s AS dep\n    WHERE %s)"),
                      binding.catalog.scan_of(binding.dep),
                      join({is_in_batch(), converts ? is_near_miss(binding) : ""}, " AND NOT ")),
                {"a trigger or rule holds back or alters the change", kRolledBack}));
  }
  append(all, checks);
  if (!is_batched()) append(all, limit_check(""));
  return changed_table(binding, saving).saving_place.is_published ? unpublished(saved.name(), all)
                                                                  : all;
}

Steps Change::steps() const {
  const Catalog& catalog = binding.catalog;
  const Table& changed = changed_table(binding, saving);
  Statements block;
  // A plan that is run again must pass over what was written for a column's other type.
  for (const OperandPair& pair : subject.binding.pairs) {
    if (can_reference(catalog, pair.dep, pair.ref)) continue;
    block.push_back(
        when("NOT " + has_type(catalog, binding.dep, *binding.dep.find_column(pair.dep.name)),
             {"RETURN"}));
  }
  append(block, reading_settings(binding));
  block.push_back(saved.check());
  append(block, search());
  append(block, guards);
  append(block, preparations);
  if (!preparations.empty()) block.emplace_back("COMMIT");

  Statements batch = local_settings(binding);
  append(batch, reading_settings(binding));
  append(batch, write());
  batch.emplace_back("COMMIT");
  if (is_batched()) {
    block.emplace_back(
        subst(lines("FOR batch IN\n"
                    "    SELECT part, pg_catalog.array_agg(tid) AS tids\n"
                    "    FROM unnest(parts, tids) WITH ORDINALITY AS target (part, tid, n)\n"
                    "    GROUP BY part, (n - 1) / %s\nLOOP"),
              kBatchRows),
        batch, "END LOOP");
  } else {
    append(block, batch);
  }
  if (!conclusions.empty()) {
    append(block, local_settings(binding));
    append(block, conclusions);
    block.emplace_back("COMMIT");
  }
  block.push_back(recount(subject, saving, columns));

  const std::string pace = is_batched()
                               ? subst("Commits every %s rows, and can be run again.", kBatchRows)
                               : "It is one transaction, and can be run again.";
  const std::string fired =
      triggers().empty()
          ? ""
          : subst("It fires %s, and stops if that changes other rows, or values other than stamps.",
                  join(triggers(), ", "));
  const bool is_hard_to_find =
      !triggers().empty() && !columns.empty() && lasting_key(changed, columns).empty();
  const std::string lock =
      drops_not_null || drops_default
          ? (drops_not_null ? lock_with_heirs : lock_on)(catalog, "ACCESS EXCLUSIVE", changed) +
                " for a moment, then ROW EXCLUSIVE"
          : lock_on(catalog, "ROW EXCLUSIVE", changed);
  return {
      {do_block(binding, saved.creation(drops_not_null, drops_default)),
       lock_on(catalog, "ACCESS SHARE", changed),
       subst("Creates %s, where only the owner can read the rows that the next step touches. "
             "Drop it once you are sure not to need spind_undo_sql(%s).",
             saved.name(), subject.id),
       false,
       join(
           {"A backup that relies on grants for each table fails until its role may read this one.",
            changed.saving_place.is_published
                ? "Its rows are not replicated, but a publication lists it, so drop it before you "
                  "refresh or create a subscription."
                : ""},
           " ")},
      {do_block(binding, block,
                {"total bigint", "parts oid[]", "tids tid[]", "batch record", "written numeric",
                 "own numeric", "lost bigint", "keys numeric[]"}),
       join({lock, other_lock}, ", "),
       join({note, subst("It stops first if it finds more than %s.", with_margin(shown)), fired,
             pace},
            " "),
       false,
       is_hard_to_find
           ? "With no unchanged primary key to go by, an undo cannot find a row that a trigger has "
             "stamped. Its old values are still saved."
           : ""}};
}

}  // namespace spind::plan
