// The rows that a search has read.  Each query reads one table, and joins are made here, so no
// estimate of the planner can make a trial cost more than a scan.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "core/search/example.h"
#include "core/search/links.h"

namespace spind::search {

// True where one of the columns has one of the values.
struct Test {
  Attnums attnums;
  Strings values;
};

struct Fetch {
  TableId table = kNoTable;
  std::vector<Test> keys;  // all must hold
  // Rows that pass the most come first.  With no keys, they must pass one of the first few.
  std::vector<Test> wishes;
  std::size_t limit = 0;
};

// The tables themselves, as the caller may read them.
class Tables {
 public:
  using Cells = std::vector<std::optional<std::string>>;

  virtual ~Tables() = default;

  // Ascending.
  virtual const Attnums& columns_of(TableId table) = 0;
  // Nothing if it would cost too much, or fails.  It may lower the limit.
  virtual std::optional<std::vector<Cells>> fetch(Fetch& fetch) = 0;
};

class RowPool {
 public:
  using Value = std::uint32_t;  // zero is null
  using Values = std::vector<Value>;
  struct Row {
    Values cells;
    Values sorted;
    // Of the cells' texts, which tell the spellings of one value apart.
    std::vector<std::size_t> lengths;

    auto operator<=>(const Row&) const = default;
  };
  using Rows = std::vector<const Row*>;

  // How many of some sorted values the rows have, each in a cell of its own.
  static std::size_t count_shared(const Values& values, const Rows& rows);

  RowPool(Tables& tables, const Example& example);

  const Attnums& columns_of(TableId table) { return tables_.columns_of(table); }
  // The example's, by row.
  [[nodiscard]] const Values& values_of(const Field* field) const { return of_fields_.at(field); }
  [[nodiscard]] const Strings& spellings_of(Value value) const { return spellings_[value]; }
  [[nodiscard]] const std::vector<Values>& sorted_values(std::size_t relation) const {
    return of_relations_[relation];
  }

  Rows seek(TableId table, const std::vector<Test>& wishes);
  // The rows that a route leads to: of those read so far, or after reading more.
  Rows joined(Rows rows, const Route& route);
  Rows follow(Rows rows, const Route& route, const std::vector<Test>& wishes);

  // How often a fetch has given nothing, and how often just any of the rows.
  [[nodiscard]] std::size_t failures() const { return failures_; }
  [[nodiscard]] std::size_t cuts() const { return cuts_; }

 private:
  struct Known {
    std::set<Row> rows;
    std::map<Attnums, std::map<Values, Rows>> by_key;
    // The keys of which all rows have been read.
    std::set<std::pair<Attnums, Values>> complete;
  };

  Value value_of(Strings spellings);
  std::optional<Rows> fetch(Fetch& fetch);
  // Empty if it has a null.
  Values key_in(const Row& row, TableId table, const Attnums& attnums);
  const std::map<Values, Rows>& entered_by(const Step& step);

  Tables& tables_;
  std::unordered_map<std::string, Value> values_;
  std::vector<Strings> spellings_{{}};
  std::map<TableId, Known> known_;
  std::map<const Field*, Values> of_fields_;
  std::vector<std::vector<Values>> of_relations_;
  std::size_t failures_ = 0;
  std::size_t cuts_ = 0;
};

}  // namespace spind::search
