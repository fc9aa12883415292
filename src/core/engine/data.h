// The tables of a run, once read.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/engine/memo.h"
#include "core/engine/model.h"
#include "core/engine/sort/chunk.h"

namespace spind::engine {

// Columns by their position in their table, as chunks know them.
using Positions = std::vector<std::uint16_t>;

struct Data {
  Schema schema;
  std::vector<Chunks> chunks;     // by TableId
  std::vector<Profile> profiles;  // by ColumnId, once the first level is merged
  std::uint64_t cells = 0;
  // By ColumnId, less those that stand alone.  Empty unless findings are kept for another run.
  std::vector<Token> digests{};

  // For a finding that rests on the rows of these columns, and on the further parts.
  template <typename... Parts>
  [[nodiscard]] Memo::Key key_for(Memo::Topic topic, const Columns& columns,
                                  const Parts&... parts) const {
    std::vector<Token> rows;
    for (const ColumnId column : columns) {
      if (column >= digests.size()) return std::nullopt;
      rows.push_back(digests[column]);
    }
    return digest_of(topic, rows, parts...);
  }

  [[nodiscard]] TableId table_of(const Columns& columns) const {
    return schema.columns[columns.front()].table;
  }
  [[nodiscard]] std::uint64_t rows_of(const Columns& columns) const {
    const Profile& profile = profiles[columns.front()];
    return profile.rows + profile.null_rows;
  }
  // Counts null as a value.
  [[nodiscard]] std::uint64_t most_distinct(const Columns& columns) const {
    Uint128 tuples = 1;
    for (const ColumnId column : columns) {
      const Profile& profile = profiles[column];
      tuples = std::min<Uint128>(rows_of(columns),
                                 tuples * (profile.distinct + (profile.null_rows > 0 ? 1 : 0)));
    }
    return static_cast<std::uint64_t>(tuples);
  }
  [[nodiscard]] const Chunks& chunks_of(const Columns& columns) const {
    return chunks[table_of(columns)];
  }
  [[nodiscard]] Positions positions_of(const Columns& columns) const {
    const ColumnId first = schema.tables[table_of(columns)].first_column;
    Positions positions;
    positions.reserve(columns.size());
    for (const ColumnId column : columns) {
      positions.push_back(static_cast<std::uint16_t>(column - first));
    }
    return positions;
  }
};

}  // namespace spind::engine
