// What the names of a schema say about which column points to which table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/model/words.h"
#include "core/rank/catalog.h"

namespace spind::rank {

using model::Name;
using model::Words;

// From the weakest to the strongest.
enum class NameMatch : std::uint8_t {
  kNone,
  kSharedWord,    // billing_zone_id, zone_rates
  kPart,          // plan_id, subscription_plans
  kLeading,       // clerk_audit_id, clerks
  kAbbreviation,  // cust_id, customers
  kRoleWord,      // parent_id, its own table; author_id, users
  kRole,          // reporter_user_id, users
  kUnprefixed,    // category_id, app_categories
  kKey,           // kunnr, the key kunnr
  kNeighbour,     // shop_orders.tag_id, shop_tags
  kTable,         // customer_id, customers
};

struct Naming {
  NameMatch match = NameMatch::kNone;
  // How much of the column's name the match explains, from 0 to 1.
  float share = 0;

  auto operator<=>(const Naming&) const = default;
};

// The words that two names have in common.  Shares go from 0 to 1, and rare words count for more.
struct CommonWords {
  float of_column = 0;  // the column's words that the parent's name or key has
  float of_parent = 0;  // the parent's words that the column or its table has
  float of_tables = 0;  // the parent's words that the column's table has
};

class Names {
 public:
  // The schema and the catalog must outlive this object.
  Names(const engine::Schema& schema, const Catalog& catalog,
        std::span<const std::string> own_markers = {});

  [[nodiscard]] const Name& column(ColumnId id) const { return columns_[id]; }
  [[nodiscard]] const Name& table(TableId id) const { return tables_[id]; }
  // Where a table's stem goes on after a prefix that it shares with other tables; else 0.
  [[nodiscard]] std::size_t prefix_length(TableId id) const { return prefix_lengths_[id]; }

  // Whether most columns' names have a word, unlike c1 or field2.
  [[nodiscard]] bool have_words() const { return have_words_; }

  // How a column's name speaks of a table.
  [[nodiscard]] Naming of_table(ColumnId dep, TableId parent) const;
  // How it speaks of a key column.
  [[nodiscard]] Naming of_key(ColumnId dep, ColumnId ref) const;
  // The better of the two.
  [[nodiscard]] Naming of_column(ColumnId dep, ColumnId ref) const {
    return std::max(of_table(dep, schema_.columns[ref].table), of_key(dep, ref));
  }
  [[nodiscard]] CommonWords common_words(ColumnId dep, ColumnId ref) const;
  // The table that the column is plainly named after, if that beats the given match.
  [[nodiscard]] std::optional<TableId> better_named(ColumnId dep, Naming than) const;
  // Whether a column is named as the identifier of its own table: id, or part_no in parts.
  [[nodiscard]] bool is_identifier(ColumnId id) const;
  // Whether a table is named as an extension of another: user_profiles, users.
  [[nodiscard]] bool extends(TableId child, TableId parent) const;
  // Whether a neighbour may say which table the column points to: owner_id, owner_type.
  [[nodiscard]] bool has_selector(ColumnId id) const { return has_selector_[id]; }
  // Columns of one schema share the first number if they have one name, and the second if their
  // names end in one word.  Both are below the number of columns.
  [[nodiscard]] std::uint32_t name_group(ColumnId id) const { return groups_[id].first; }
  [[nodiscard]] std::uint32_t ending_group(ColumnId id) const { return groups_[id].second; }
  [[nodiscard]] std::uint32_t schema_of(TableId id) const { return catalog_.tables[id].schema; }

 private:
  void read_columns(const engine::Table& table, const Catalog& catalog,
                    std::span<const std::string> own_markers);
  void find_commonplace(const Catalog& catalog);
  void find_namesakes();
  void find_groups();
  void weigh_words();
  [[nodiscard]] bool has_same_words(ColumnId dep, TableId parent) const;
  [[nodiscard]] bool is_short_for(ColumnId dep, std::string_view brief, TableId parent) const;
  [[nodiscard]] bool is_counterpart(ColumnId dep, TableId parent) const;
  [[nodiscard]] Naming of_ending(ColumnId dep, TableId parent) const;

  const engine::Schema& schema_;
  const Catalog& catalog_;
  bool have_words_ = true;
  std::vector<Name> columns_;
  std::vector<Name> tables_;
  std::vector<std::size_t> prefix_lengths_;
  std::vector<bool> has_selector_;
  // By ColumnId: the primary keys of most tables have a column of this name.
  std::vector<bool> is_commonplace_;
  std::vector<std::pair<TableId, NameMatch>> namesakes_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> groups_;
  // By ColumnId and by TableId, how rare each of the name's words is among the tables' names.
  std::vector<std::vector<float>> column_rarities_;
  std::vector<std::vector<float>> table_rarities_;
};

}  // namespace spind::rank
