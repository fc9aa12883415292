// Finds the key columns that a column's name points to, without comparing all pairs.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/rank/names.h"

namespace spind::rank {

class Shortlist {
 public:
  // keys is by TableId.  The schema and the names must outlive this object.
  Shortlist(const engine::Schema& schema, const Names& names,
            std::span<const std::vector<Columns>> keys);

  // At most `limit` columns of keys that fit `dep`, by default those that are comparable with it.
  // The likeliest come first.
  [[nodiscard]] Columns parents_of(ColumnId dep, std::size_t limit,
                                   const std::function<bool(ColumnId)>& fits = nullptr) const;

 private:
  void file(std::string_view term, ColumnId key_column);
  void look_up(std::string_view term, TableId from, Columns& found) const;

  const engine::Schema& schema_;
  const Names& names_;
  // Each term is filed for its key's schema, so that other tenants never crowd it out, and for all.
  using Terms = std::unordered_map<std::string_view, Columns>;
  Terms by_term_;
  std::unordered_map<std::uint32_t, Terms> by_schema_;
  std::vector<Columns> by_table_;
  Columns of_people_;
};

}  // namespace spind::rank
