// What the steps of a review share: the run, its evidence so far, and a budget for queries.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/app/advice.h"
#include "core/app/reading.h"
#include "core/rank/link.h"

namespace spind::app {

class Docket {
 public:
  Docket(Host& host, Reading& of_run, const rank::Facts& known, std::vector<Evidence> evidence);

  // By dependent table.
  [[nodiscard]] std::map<Oid, std::vector<Evidence>>& rows() { return rows_; }
  [[nodiscard]] std::vector<Evidence> evidence(const std::string& label) &&;

  // These give null if there is none.  A result is valid until the next enter().
  [[nodiscard]] const Evidence* find(const Relationship& sides) const;
  // The best suggestion that takes in the column, alone or with others.
  [[nodiscard]] const Evidence* suggestion_for(Oid table, Attnum attnum) const;
  [[nodiscard]] bool is_declared(engine::ColumnId column) const { return is_declared_[column]; }

  // A suggestion takes the place of the one that its columns had.  Anything else comes after them.
  void enter(Evidence row);

  [[nodiscard]] ColumnAddress address_of(engine::ColumnId column) const;
  // Whether a query may read the dependent table and so many rows more.  It spends them.
  bool can_afford(const Binding& binding, std::uint64_t more_rows);
  bool can_afford(const Binding& binding);

  Reader reader;
  Batch batch{reader.database()};
  Reading& reading;
  const rank::Facts& facts;
  const ColumnIds ids;
  const double threshold;

 private:
  [[nodiscard]] std::uint64_t rows_of(Oid table, Attnum attnum) const;

  std::map<Oid, std::vector<Evidence>> rows_;
  std::vector<bool> is_declared_;
  engine::Budget budget_;
};

}  // namespace spind::app
