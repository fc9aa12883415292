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
  // Nothing if it would cost too much, or fails.
  virtual std::optional<std::vector<Cells>> fetch(const Fetch& fetch) = 0;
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

  explicit RowPool(Tables& tables) : tables_(tables) {}

  const Attnums& columns_of(TableId table) { return tables_.columns_of(table); }
  // Trailing blanks make no other value.
  Value value_of(Strings spellings);

  Rows seek(TableId table, const std::vector<Test>& wishes);
  // The rows that a route leads to: of those read so far, or after reading more.
  Rows joined(Rows rows, const Route& route);
  Rows follow(Rows rows, const Route& route, const std::vector<Test>& wishes);

  // How often a fetch has given nothing.
  [[nodiscard]] std::size_t failures() const { return failures_; }

 private:
  struct Known {
    std::set<Row> rows;
    std::map<Attnums, std::map<Values, Rows>> by_key;
    // The keys of which all rows have been read.
    std::set<std::pair<Attnums, Values>> complete;
  };

  std::optional<Rows> fetch(const Fetch& fetch);
  // Empty if it has a null.
  Values key_in(const Row& row, TableId table, const Attnums& attnums);
  const std::map<Values, Rows>& entered_by(const Step& step);

  Tables& tables_;
  std::unordered_map<std::string, Value> values_;
  std::vector<Strings> spellings_{{}};
  std::map<TableId, Known> known_;
  std::size_t failures_ = 0;
};

}  // namespace spind::search
