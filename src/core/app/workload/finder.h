// Makes joins of the equalities in a piece of code.
//
// One join is all that a piece of code equates between the same two mentions of tables, wherever it
// says so.  Each arm of an OR makes a join of its own, together with what stands outside.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/app/host.h"
#include "core/app/workload/scope.h"

namespace spind::app::workload {

class JoinFinder {
 public:
  // The two sides of a join, of which the lesser comes first.
  using Sides = std::pair<engine::Columns, engine::Columns>;

  JoinFinder(Database& database, const Contents& contents);

  // Lets later code look through a view.  The run's own tables come first.
  void add_view(Oid id, std::string_view schema, std::string_view name, Fields fields);

  // Each of these is a new mention.  Only by its id does a table also have its dropped columns.
  Relation mention(Oid id);
  // With no schema, the name must be that of just one table.
  Relation mention(std::string_view schema, std::string_view name);
  Relation mention(Relation relation);

  // Pair by pair.
  void equate(const Fields& left, const Fields& right);
  // For "a JOIN b USING (names)", whose columns start at `a` and `b` and go on to the end.  The
  // merged ones come to stand first.
  void equate_using(Fields& fields, std::size_t a, std::size_t b,
                    const std::vector<std::string_view>& names);
  void in_alternative(const auto& action) {
    const std::size_t outer = std::exchange(alternative_, ++numbers_);
    action();
    alternative_ = outer;
  }

  Effort& effort() { return effort_; }
  // Ends a piece of code.
  std::set<Sides> take_joins();

 private:
  // By schema, or by none, and name.  0 where that is ambiguous.
  using ByName = std::map<std::pair<std::string_view, std::string_view>, Oid>;
  using Pairs = std::set<std::pair<engine::ColumnId, engine::ColumnId>>;

  std::string_view kept(std::string_view name) { return *names_.emplace(name).first; }
  void file(ByName& list, Oid id, std::string_view schema, std::string_view name);

  std::set<std::string> names_;
  std::map<Oid, Fields> fields_;
  ByName tables_;
  ByName views_;
  // By their two mentions, and then by alternative, of which 0 is none.
  std::map<std::pair<std::size_t, std::size_t>, std::map<std::size_t, Pairs>> equalities_;
  std::size_t alternative_ = 0;
  std::size_t numbers_ = 0;  // given to mentions and alternatives
  Effort effort_;
};

}  // namespace spind::app::workload
