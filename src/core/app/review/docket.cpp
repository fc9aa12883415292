#include "core/app/review/docket.h"

#include "core/model/subpath.h"

namespace spind::app {
namespace {

// Each cell that the run read allows one more row.
constexpr engine::Budget kQueryBudget{1000, 2'000'000};

// A plain reference on a column rivals the branches of a polymorphic one, and a list of its values.
bool are_rivals(const Relationship& a, const Relationship& b) {
  return a.dep_attnums == b.dep_attnums && shown_subpath(a.subpath) == shown_subpath(b.subpath) &&
         (a.condition == b.condition || !a.is_polymorphic() || !b.is_polymorphic());
}

}  // namespace

Docket::Docket(Host& host, Reading& of_run, const rank::Facts& known,
               std::vector<Evidence> evidence)
    : reader(host),
      reading(of_run),
      facts(known),
      ids(of_run.contents),
      threshold(of_run.engine.options().counting.threshold),
      is_declared_(known.schema.columns.size()),
      budget_{kQueryBudget.candidates, kQueryBudget.tuples + of_run.engine.cells()} {
  for (Evidence& row : evidence) rows_[row.relationship.dep].push_back(std::move(row));
  for (const rank::ForeignKey& key : facts.catalog.foreign_keys) {
    for (const engine::ColumnId id : key.dep) is_declared_[id] = true;
  }
}

std::vector<Evidence> Docket::evidence(const std::string& label) && {
  std::vector<Evidence> all;
  for (auto& [table, rows] : rows_) std::ranges::move(rows, std::back_inserter(all));
  for (Evidence& row : all) row.label = label;
  return all;
}

const Evidence* Docket::find(const Relationship& sides) const {
  const auto table = rows_.find(sides.dep);
  if (table == rows_.end()) return nullptr;
  const auto row = std::ranges::find(table->second, sides, &Evidence::relationship);
  return row == table->second.end() ? nullptr : &*row;
}

const Evidence* Docket::suggestion_for(Oid table, Attnum attnum) const {
  const auto rows = rows_.find(table);
  if (rows == rows_.end()) return nullptr;
  const Evidence* best = nullptr;
  for (const Evidence& row : rows->second) {
    if (row.is_suggested && contains(row.relationship.dep_attnums, attnum) &&
        (best == nullptr || row.score > best->score)) {
      best = &row;
    }
  }
  return best;
}

void Docket::enter(Evidence row) {
  std::vector<Evidence>& rows = rows_[row.relationship.dep];
  std::erase_if(rows, [&](const Evidence& old) { return old.relationship == row.relationship; });
  for (Evidence& rival : rows) {
    if (!are_rivals(rival.relationship, row.relationship)) continue;
    if (!row.is_suggested) {
      row.place = std::max(row.place, rival.place + 1);
      continue;
    }
    ++rival.place;
    if (std::exchange(rival.is_suggested, false)) {
      rival.reasons.insert(rival.reasons.begin(), "another reading of these columns is likelier");
    }
  }
  rows.push_back(std::move(row));
}

ColumnAddress Docket::address_of(engine::ColumnId column) const {
  return {reading.contents.table_of(column).id, reading.contents.columns[column].attnum};
}

std::uint64_t Docket::rows_of(Oid table, Attnum attnum) const {
  const std::optional<engine::ColumnId> id = ids.of(table, attnum);
  return id ? reading.engine.rows_of(*id) : 0;
}

// Nobody knows what it costs to read a view or a foreign table once more.
bool Docket::can_afford(const Binding& binding, std::uint64_t more_rows) {
  const Relationship& sides = binding.relationship;
  return std::ranges::all_of(binding.tables(), &Table::is_stored) &&
         budget_.spend({1, rows_of(sides.dep, sides.dep_attnums[0]) + more_rows});
}

bool Docket::can_afford(const Binding& binding) {
  const Relationship& sides = binding.relationship;
  return can_afford(binding, rows_of(sides.ref, sides.ref_attnums[0]));
}

}  // namespace spind::app
