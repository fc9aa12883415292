// The pairs of columns that only a query can count: PostgreSQL accepts them in a foreign key, and
// the engine cannot compare them, or may not compare them as that key would.
#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "core/app/reader.h"
#include "core/rank/link.h"

namespace spind::app {

class QueriedPairs {
 public:
  // Loads one table for each type.
  QueriedPairs(Reader& reader, const Contents& contents, const rank::Facts& facts);

  [[nodiscard]] bool has(engine::ColumnId dep, engine::ColumnId ref) const {
    return parents_[kinds_[dep]].contains(kinds_[ref]);
  }
  [[nodiscard]] bool has_dependent(engine::ColumnId dep) const {
    return !parents_[kinds_[dep]].empty();
  }
  [[nodiscard]] bool has_referenced(engine::ColumnId ref) const {
    return referenced_.contains(kinds_[ref]);
  }
  // Columns of one kind are in the same pairs.
  [[nodiscard]] std::size_t kind_of(engine::ColumnId id) const { return kinds_[id]; }

 private:
  std::vector<std::size_t> kinds_;              // by ColumnId
  std::vector<std::set<std::size_t>> parents_;  // by kind
  std::set<std::size_t> referenced_;
};

}  // namespace spind::app
