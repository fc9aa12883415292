#include "core/rank/blank_schema.h"

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "core/rank/shortlist.h"
#include "core/rank/whole_keys.h"

namespace spind::rank {
namespace {

constexpr std::size_t kNamedPerColumn = 12;

// Columns that are unique by chance are no keys once the rows are gone.
engine::Findings blank_findings(const Facts& real) {
  engine::Findings blank;
  blank.profiles.resize(real.schema.columns.size());
  blank.keys.resize(real.schema.tables.size());
  for (KeyId id = 0; id < real.keys.size(); ++id) {
    const Key& key = real.keys[id];
    if (key.grade != KeyGrade::kIncidental) blank.keys[key.table].push_back(key.columns);
  }
  return blank;
}

Keys with_presumed_keys(const Facts& real, const engine::Findings& blank) {
  Keys keys(real.schema, real.catalog, blank, real.names);
  for (ColumnId id = 0; id < real.schema.columns.size(); ++id) {
    if (!real.schema.columns[id].stands_alone && real.names.is_identifier(id)) {
      keys.add({real.table_of(id), {id}, KeyGrade::kPresumed});
    }
  }
  return keys;
}

// The column beside the seed that is named for another part of the key.
std::optional<ColumnId> named_partner(const Facts& facts, engine::ColumnPair seed, ColumnId part) {
  const Names& names = facts.names;
  const std::string& seed_name = names.column(seed.dep).text;
  const std::string& seed_part = names.column(seed.ref).text;
  const std::string& part_name = names.column(part).text;
  const std::string role = seed_name.substr(
      0, seed_name.size() - (seed_name.ends_with(seed_part) ? seed_part.size() : 0));
  const engine::Table& table = facts.schema.tables[facts.table_of(seed.dep)];
  for (const std::string& name : {role + part_name, seed_name + part_name, part_name}) {
    // A table's own "id" has nothing to do with the parent's.
    if (name == part_name && names.column(part).stem.empty()) continue;
    for (ColumnId id = table.first_column; id < table.first_column + table.column_count; ++id) {
      if (id != seed.dep && names.column(id).text == name && can_compare(facts.schema, id, part)) {
        return id;
      }
    }
  }
  return std::nullopt;
}

std::optional<Columns> named_side(const Facts& facts, engine::ColumnPair seed, const Key& key) {
  if (key.columns.size() > 1 && facts.schema.columns[seed.dep].stands_alone) return std::nullopt;
  Columns dep;
  for (const ColumnId part : key.columns) {
    const auto next = part == seed.ref ? seed.dep : named_partner(facts, seed, part);
    if (!next || contains(dep, *next)) return std::nullopt;
    dep.push_back(*next);
  }
  return is_within(dep, key.columns) ? std::nullopt : std::optional(dep);
}

std::vector<engine::Dependency> propose_by_names(const Facts& facts) {
  std::vector<std::vector<Columns>> keys(facts.schema.tables.size());
  std::vector<bool> has_plain_key(keys.size());
  for (KeyId id = 0; id < facts.keys.size(); ++id) {
    const Key& key = facts.keys[id];
    keys[key.table].push_back(key.columns);
    if (key.grade == KeyGrade::kMain) has_plain_key[key.table] = key.columns.size() == 1;
  }
  const Shortlist shortlist(facts.schema, facts.names, keys);

  std::set<std::pair<Columns, Columns>> found;
  for (ColumnId dep = 0; dep < facts.schema.columns.size(); ++dep) {
    facts.check_interrupts();
    for (const ColumnId ref : shortlist.parents_of(dep, kNamedPerColumn)) {
      for (const KeyId id : facts.keys.containing(ref)) {
        const Key& key = facts.keys[id];
        // Beside a real key, a presumed one must be asked for by its name.
        if (key.grade == KeyGrade::kPresumed && has_plain_key[key.table] &&
            !facts.names.column(dep).text.ends_with(facts.names.column(ref).text)) {
          continue;
        }
        if (const std::optional<Columns> side = named_side(facts, {dep, ref}, key)) {
          engine::Candidate sides = in_table_order(*side, key.columns);
          found.emplace(std::move(sides.dep), std::move(sides.ref));
        }
      }
    }
  }
  std::vector<engine::Dependency> proposed;
  proposed.reserve(found.size());
  for (const auto& [dep, ref] : found) proposed.push_back({dep, ref, {}, 0});
  return proposed;
}

}  // namespace

BlankSchema::BlankSchema(const Facts& real)
    : findings_(blank_findings(real)),
      keys_(with_presumed_keys(real, findings_)),
      facts_{real.schema, real.catalog, findings_, real.names, keys_, real.check_interrupts},
      proposed_(propose_by_names(facts_)) {}

}  // namespace spind::rank
