#include "core/app/review/constraints.h"

#include "core/model/confidence.h"

namespace spind::app {
namespace {

// The engine's equality is not always the key's, so a query has the last word.
void find_broken(Docket& docket) {
  std::vector<Evidence*> suspects;
  Oids tables;
  for (auto& [table, rows] : docket.rows()) {
    for (Evidence& row : rows) {
      const std::optional<engine::ColumnId> first =
          docket.ids.of(table, row.relationship.dep_attnums[0]);
      if (row.tally.is_clean() || !first || !docket.is_declared(*first)) continue;
      suspects.push_back(&row);
      add_sides(tables, row.relationship);
    }
  }
  docket.reader.load(std::move(tables));
  for (Evidence* row : suspects) {
    const std::optional<Binding> binding = docket.reader.bind(row->relationship);
    if (!binding || !is_enforced(*binding)) continue;
    docket.batch.count(*binding, [row](const Tally& tally) {
      row->tally = tally;
      row->is_queried = true;
      if (tally.is_clean()) return;
      row->finding = Finding::kBrokenConstraint;
      row->is_suggested = row->is_broken = true;
    });
  }
  docket.batch.run();
}

// Whether declared keys lead from one column to the other, as from a subtype's key.
bool leads_to(const rank::Catalog& catalog, engine::ColumnId from, engine::ColumnId to) {
  engine::Columns reached{from};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const rank::ForeignKey& key : catalog.foreign_keys) {
      if (key.ref.size() == 1 && key.dep[0] == reached[i] && !contains(reached, key.ref[0])) {
        reached.push_back(key.ref[0]);
      }
    }
  }
  return contains(reached, to);
}

// The primary key of the table that the column is plainly named after, if the declared parent is
// not.
std::optional<engine::ColumnId> likelier_parent(const Docket& docket, const rank::ForeignKey& key) {
  const rank::Facts& facts = docket.facts;
  if (!key.is_valid || key.dep.size() != 1 || key.ref.size() != 1) return std::nullopt;
  const engine::ColumnId dep = key.dep[0];
  const rank::Naming naming = facts.names.of_column(dep, key.ref[0]);
  const std::optional<engine::TableId> table = facts.names.better_named(dep, naming);
  if (naming.match >= rank::NameMatch::kRole || !table || *table == facts.table_of(dep) ||
      facts.names.of_table(dep, *table).match != rank::NameMatch::kTable ||
      facts.catalog.tables[*table].schema != facts.catalog.tables[facts.table_of(dep)].schema) {
    return std::nullopt;
  }
  const engine::Columns& parent = facts.catalog.tables[*table].primary_key;
  if (parent.size() != 1 || leads_to(facts.catalog, parent[0], key.ref[0]) ||
      leads_to(facts.catalog, key.ref[0], parent[0])) {
    return std::nullopt;
  }
  return parent[0];
}

// A few small ids lie in most tables.  These must fill the named one at least as well.
void find_wrong(Docket& docket) {
  constexpr std::uint64_t kFewestValues = 10;
  const std::vector<engine::Profile>& profiles = docket.facts.findings.profiles;
  std::vector<Relationship> suspects;
  for (const rank::ForeignKey& key : docket.facts.catalog.foreign_keys) {
    const std::optional<engine::ColumnId> parent = likelier_parent(docket, key);
    if (parent && profiles[key.dep[0]].distinct >= kFewestValues &&
        profiles[*parent].distinct <= profiles[key.ref[0]].distinct) {
      suspects.push_back(sides_of(docket.reading.contents, key.dep, {*parent}));
    }
  }
  for (const auto& [sides, tally] : docket.reading.measure(suspects)) {
    const Evidence* known = docket.find(sides);
    if (!tally.reaches(docket.threshold) || (known != nullptr && known->is_suggested)) continue;
    docket.enter({.relationship = sides,
                  .is_suggested = true,
                  .score = (kMediumScore + kHighScore) / 2,
                  .tally = tally,
                  .reasons = {"the column is named after this table, which holds its values",
                              "check it: a constraint points to another table, perhaps by mistake; "
                              "drop that one if so"},
                  .finding = Finding::kWrongConstraint});
  }
}

}  // namespace

void review_constraints(Docket& docket) {
  find_broken(docket);
  find_wrong(docket);
}

}  // namespace spind::app
