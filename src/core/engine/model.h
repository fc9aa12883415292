// What the engine is told about its input, and what it finds out.  These types are all that the
// ranking sees of the engine.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/model/types.h"

namespace spind::engine {

using TableId = std::uint32_t;
// Columns are numbered across the whole run, table by table, in table order.  Those that stand
// alone come after all others, and are in no table's range.
using ColumnId = std::uint32_t;
using Columns = std::vector<ColumnId>;

using model::ClassId;
using model::comparable;
using model::kFirstOtherClass;
using model::kNumberClass;
using model::kTextClass;
using model::kUuidClass;

struct Table {
  ColumnId first_column = 0;
  std::uint32_t column_count = 0;
  // Declared keys whose columns are all read.
  std::vector<Columns> keys;
  // Whether the table declares any key, read or not.  If not, its keys come from its data.
  bool declares_key = false;
  // What is read of its other declared keys.
  std::vector<Columns> partly_read_keys{};
};

struct Column {
  TableId table = 0;
  ClassId value_class = kTextClass;
  // Its values do not line up with its table's rows, as the elements of arrays do not.  It has no
  // chunks, is combined with no other column, and is no key.
  bool stands_alone = false;
};

struct Schema {
  std::vector<Table> tables;
  std::vector<Column> columns;
};

// The most values that a run can treat as placeholders for "none".
inline constexpr std::size_t kMaxPlaceholders = 8;

// Exact facts about the values of a column or of a combination.  Those of disjoint token ranges
// add up, and none depends on the seed or on how the rows were cut into chunks.
struct Profile {
  std::uint64_t rows = 0;  // rows that have a value
  std::uint64_t null_rows = 0;
  std::uint64_t distinct = 0;
  std::uint64_t commonest_rows = 0;  // rows that hold the most frequent value
  // The distinct values that are whole numbers in bigint range, or text that spells one.
  std::uint64_t whole_distinct = 0;
  std::int64_t whole_min = std::numeric_limits<std::int64_t>::max();
  std::int64_t whole_max = std::numeric_limits<std::int64_t>::min();
  __extension__ __int128 whole_sum = 0;
  std::array<std::uint64_t, kMaxPlaceholders> placeholder_rows{};

  [[nodiscard]] bool is_unique() const { return distinct == rows; }
};

// A dependency to test.  dep[i] is paired with ref[i].
struct Candidate {
  Columns dep;
  Columns ref;
};

inline bool can_compare(const Schema& schema, ColumnId dep, ColumnId ref) {
  return comparable(schema.columns[dep].value_class, schema.columns[ref].value_class);
}

inline bool can_compare(const Schema& schema, const Candidate& sides) {
  return std::ranges::equal(sides.dep, sides.ref, [&](ColumnId dep, ColumnId ref) {
    return can_compare(schema, dep, ref);
  });
}

struct Counts {
  std::uint64_t total = 0;
  std::uint64_t violations = 0;
  std::uint64_t dep_distinct = 0;
  std::uint64_t ref_distinct = 0;
  bool ref_is_unique = false;
};

// A dependency with its counts.
struct Dependency {
  Columns dep;
  Columns ref;
  Counts counts;
  // Violations that hold a placeholder.  Counted for single columns only.
  std::uint64_t placeholder_rows = 0;
};

}  // namespace spind::engine
