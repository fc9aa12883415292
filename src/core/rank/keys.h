// The keys of a run's tables, numbered, and graded by how likely they are to be referenced.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include "core/rank/catalog.h"
#include "core/rank/names.h"

namespace spind::rank {

using KeyId = std::uint32_t;
inline constexpr KeyId kNoKey = std::numeric_limits<KeyId>::max();

enum class KeyGrade : std::uint8_t {
  kMain,        // the primary key, or the key that would best serve as one
  kAlternate,   // another declared key
  kIncidental,  // other columns that merely happen to be unique
  kPresumed,    // not unique, but named like its table's identifier; only in a BlankSchema
};

struct Key {
  TableId table = 0;
  Columns columns;
  KeyGrade grade = KeyGrade::kMain;
};

class Keys {
 public:
  Keys(const engine::Schema& schema, const Catalog& catalog, const engine::Findings& findings,
       const Names& names);

  // Does nothing if the columns are a key already.
  void add(Key key);

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] const Key& operator[](KeyId id) const { return keys_[id]; }
  // The keys that a column is part of.  Incidental ones come last.
  [[nodiscard]] std::span<const KeyId> containing(ColumnId id) const { return by_column_[id]; }
  // The key with exactly these columns, in any order, or kNoKey.
  [[nodiscard]] KeyId find(const Columns& columns) const;

 private:
  std::vector<Key> keys_;
  std::vector<std::vector<KeyId>> by_column_;
  // A wide table of few rows has hundreds of thousands of keys by chance.
  std::map<Columns, KeyId> by_sorted_columns_;
};

inline bool contains(const Columns& columns, ColumnId column) {
  return std::find(columns.begin(), columns.end(), column) != columns.end();
}

inline bool is_within(const Columns& part, const Columns& whole) {
  return std::all_of(part.begin(), part.end(), [&](ColumnId id) { return contains(whole, id); });
}

// Measurements, times and flags are seldom what other tables point to.
bool is_unlikely_key_type(const ColumnFacts& column, const engine::Profile& profile);

}  // namespace spind::rank
