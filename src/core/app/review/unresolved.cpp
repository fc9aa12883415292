#include "core/app/review/unresolved.h"

#include "core/app/calls.h"
#include "core/app/suggestions.h"

namespace spind::app {
namespace {

// A bare "id" or "code" is its row's own, and so is one that is named after its table.
bool is_named_as_reference(const rank::Facts& facts, engine::ColumnId id) {
  const Name& name = facts.names.column(id);
  const rank::ColumnFacts& column = facts.catalog.columns[id];
  // A code or a number may be anything, unless a table has its name.
  const bool is_marked =
      name.is_firmly_marked ||
      (name.is_marked && (name.text.ends_with("ids") || facts.names.better_named(id, {})));
  const bool is_own_key =
      facts.catalog.tables[facts.table_of(id)].primary_key == engine::Columns{id} &&
      !facts.names.better_named(id, {});
  return is_marked && !name.stem.empty() && !column.is_generated && !is_own_key &&
         !facts.names.is_identifier(id) && column.family != rank::TypeFamily::kTime &&
         column.family != rank::TypeFamily::kFixed && column.family != rank::TypeFamily::kFloat;
}

// The parent that the name points to, or else the one that the ranking liked best.
const Evidence* likeliest_loser(Docket& docket, engine::ColumnId id) {
  const auto [table, attnum] = docket.address_of(id);
  const auto merit = [&](const Evidence& row) {
    const auto ref = docket.ids.of(row.relationship.ref, row.relationship.ref_attnums[0]);
    return ref ? docket.facts.names.of_column(id, *ref).match : rank::NameMatch::kNone;
  };
  const Evidence* best = nullptr;
  for (const Evidence& row : docket.rows()[table]) {
    if (row.relationship.is_plain() && row.relationship.dep_attnums == Attnums{attnum} &&
        merit(row) > (best != nullptr ? merit(*best) : rank::NameMatch::kPart)) {
      best = &row;
    }
  }
  return best;
}

std::string why_unresolved(Docket& docket, engine::ColumnId id, bool is_nested) {
  if (const Evidence* loser = likeliest_loser(docket, id)) {
    const Relationship& sides = loser->relationship;
    const std::vector<TableEntry>& tables = docket.reading.contents.tables;
    const auto parent = std::ranges::find(tables, sides.ref, &TableEntry::id);
    return subst("the name points to %s, but %s", docket.reader.catalog().quoted(parent->name),
                 loser->tally.reaches(docket.threshold)
                     ? loser->reasons.at(0)
                     : rows_with_parent(sides, loser->tally) + " there");
  }
  if (docket.facts.findings.profiles[id].rows == 0) {
    return "it has no values, and its name does not settle the parent";
  }
  if (docket.facts.catalog.columns[id].family == rank::TypeFamily::kOther && !is_nested) {
    return "no key holds its values; nested => true searches inside arrays and JSON";
  }
  return "neither its name nor its values point to a table; its parent may be gone, or in another "
         "system";
}

}  // namespace

std::vector<Unresolved> unresolved_columns(Docket& docket, bool is_nested) {
  std::vector<Unresolved> found;
  for (engine::ColumnId id = 0; id < docket.facts.schema.columns.size(); ++id) {
    docket.facts.check_interrupts();
    const auto [table, attnum] = docket.address_of(id);
    if (!docket.facts.schema.columns[id].stands_alone && !docket.is_declared(id) &&
        is_named_as_reference(docket.facts, id) &&
        docket.suggestion_for(table, attnum) == nullptr) {
      found.push_back({0, table, attnum, why_unresolved(docket, id, is_nested)});
    }
  }
  return found;
}

// A column is left out once some run has a suggestion for it, or someone has given it a parent.
std::vector<ListedUnresolved> unresolved(Host& host) {
  Reader reader(host);
  std::set<ColumnAddress> settled;
  const auto settle = [&](const Relationship& sides) {
    for (const Attnum attnum : sides.dep_attnums) settled.emplace(sides.dep, attnum);
  };
  for (const Evidence& row : reader.evidence()) {
    if (row.is_suggested) settle(row.relationship);
  }
  for (const Decision& decision : reader.registry().decisions()) {
    if (decision.approves()) settle(decision.relationship);
  }
  for (const Relationship& key : declared_keys(host.database, Keys::kAll)) settle(key);

  std::vector<ListedUnresolved> listed;
  Oids tables;
  for (const Run& run : reader.current_runs()) {
    if (!reader.may_see_ranking(run)) continue;
    for (Unresolved& row : host.store.unresolved().find({"run_id", run.run_id})) {
      if (host.database.access(row.relid, {row.attnum}) > Access::kVariesByRole ||
          !settled.emplace(row.relid, row.attnum).second) {
        continue;
      }
      tables.insert(row.relid);
      listed.push_back({std::move(row), run.label, {}});
    }
  }
  reader.load(std::move(tables));
  for (ListedUnresolved& each : listed) {
    if (const Table* table = reader.catalog().find(each.row.relid)) {
      each.names = {table->schema, table->name, table->names_of({each.row.attnum}), {}, {}, {}};
    }
  }
  std::erase_if(listed,
                [](const ListedUnresolved& each) { return each.names.dep_columns.empty(); });
  std::ranges::sort(listed, {}, &ListedUnresolved::names);
  return listed;
}

}  // namespace spind::app
