// Columns that may say which table their neighbour points to, and the tables that they name.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/rank/conditions/mentions.h"
#include "core/rank/conditions/search.h"

namespace spind::rank {

struct Selector {
  std::vector<engine::Value> values;
  std::vector<Mention> mentions;  // by value
  // Whether most of its values, or those of most rows, name a table.
  bool names_tables = false;
  // Whether they do so by referencing a table of types, whose rows have the names.
  bool is_indirect = false;
};

class Selectors {
 public:
  // The search must outlive this object.
  explicit Selectors(const Search& search);

  // Whether the column's type and number of values allow it to be one.
  [[nodiscard]] bool may_select(ColumnId column) const;
  // Whether its name adds to another column's: owner_type and tipo_dueno, to owner_id and id_dueno.
  [[nodiscard]] bool is_named_for(ColumnId selector, ColumnId column) const;
  // The result is valid for as long as this object.
  const Selector& describe(ColumnId column);

 private:
  using TypeTable = std::map<engine::Token, Mention>;

  [[nodiscard]] Mention mention_in(std::string_view text) const {
    return mentions_.in(model::split_words(text));
  }
  [[nodiscard]] Columns possible_type_keys(ColumnId column) const;
  const TypeTable& type_table(ColumnId key);

  const Search& search_;
  Mentions mentions_;
  // For each column, the keys of few rows that hold its values.
  std::map<ColumnId, Columns> small_parents_;
  std::map<ColumnId, TypeTable> type_tables_;
  std::map<ColumnId, Selector> described_;
};

}  // namespace spind::rank
