#include "core/rank/keys.h"

#include <tuple>
#include <utility>

namespace spind::rank {
namespace {

// Less is better.  A primary key tends to be never null, of a fitting type, named as an
// identifier, narrow, and at the front of its table.
auto unfitness(const Columns& key, const engine::Schema& schema, const Catalog& catalog,
               const engine::Findings& findings, const Names& names) {
  const TableId table = schema.columns[key[0]].table;
  const bool is_primary = key.size() == catalog.tables[table].primary_key.size() &&
                          is_within(key, catalog.tables[table].primary_key);
  bool has_nulls = false;
  bool has_unlikely_type = false;
  for (const ColumnId id : key) {
    has_nulls |= findings.profiles[id].null_rows > 0;
    has_unlikely_type |= is_unlikely_key_type(catalog.columns[id], findings.profiles[id]);
  }
  const bool is_identifier = key.size() == 1 && names.is_identifier(key[0]);
  return std::tuple(!is_primary, has_nulls, !is_identifier, has_unlikely_type,
                    *std::max_element(key.begin(), key.end()), key.size());
}

Columns sorted(Columns columns) {
  std::sort(columns.begin(), columns.end());
  return columns;
}

}  // namespace

Keys::Keys(const engine::Schema& schema, const Catalog& catalog, const engine::Findings& findings,
           const Names& names)
    : by_column_(schema.columns.size()) {
  for (TableId table = 0; table < findings.keys.size(); ++table) {
    const std::vector<Columns>& keys = findings.keys[table];
    const auto main = std::min_element(keys.begin(), keys.end(), [&](const auto& a, const auto& b) {
      return unfitness(a, schema, catalog, findings, names) <
             unfitness(b, schema, catalog, findings, names);
    });
    const KeyGrade lesser =
        schema.tables[table].declares_key ? KeyGrade::kAlternate : KeyGrade::kIncidental;
    if (main != keys.end()) add({table, *main, KeyGrade::kMain});
    for (const Columns& columns : keys) add({table, columns, lesser});
  }
}

void Keys::add(Key key) {
  const auto id = static_cast<KeyId>(keys_.size());
  if (!by_sorted_columns_.emplace(sorted(key.columns), id).second) return;
  for (const ColumnId column : key.columns) by_column_[column].push_back(id);
  keys_.push_back(std::move(key));
}

KeyId Keys::find(const Columns& columns) const {
  if (columns.empty() || by_column_[columns[0]].empty()) return kNoKey;
  // Most columns are part of just one key.
  if (const KeyId first = by_column_[columns[0]][0]; keys_[first].columns == columns) return first;
  const auto entry = by_sorted_columns_.find(sorted(columns));
  return entry == by_sorted_columns_.end() ? kNoKey : entry->second;
}

bool is_unlikely_key_type(const ColumnFacts& column, const engine::Profile& profile) {
  switch (column.family) {
    case TypeFamily::kNumeric:
    case TypeFamily::kFloat:
      return profile.whole_distinct < profile.distinct;
    case TypeFamily::kTime:
    case TypeFamily::kFixed:
      return true;
    default:
      return false;
  }
}

}  // namespace spind::rank
