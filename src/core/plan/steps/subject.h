// All that a script is written from.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/model/records.h"
#include "core/plan/sql/values.h"

namespace spind::plan {

// A declared, accepted or highly likely relationship.
struct Neighbour {
  Binding binding;  // on all rows
  bool is_readable = true;
};

struct Subject {
  // On all rows, as a constraint sees it.  Its catalog is a full snapshot.
  Binding binding;
  Id id = 0;
  // What the user was last shown.
  std::optional<Tally> last_count;
  // Runs a query on the tables of the relationship or of a neighbour, and returns its one column.
  std::function<Strings(const Binding& on, const std::string& query)> peek;
  // Those that start or end at a table, at one of its partitions or at its root.
  std::function<std::vector<Neighbour>(const Table&)> neighbours;
  // Whether declared or suggested keys lead from the parent back to the dependent table.
  std::function<bool()> closes_cycle;
  Finding finding = Finding::kNone;
  // Whether its columns are to get a key to another parent too.
  bool has_rival = false;

  // As it would be if the dependent table's columns had other types.  The table must outlive it.
  [[nodiscard]] Subject with(const Table& dep) const {
    Subject changed{{binding.catalog, binding.relationship, dep, binding.ref, binding.pairs},
                    id,
                    last_count,
                    peek,
                    neighbours,
                    closes_cycle,
                    finding,
                    has_rival};
    for (OperandPair& pair : changed.binding.pairs) {
      pair.dep = operand_of(binding.catalog, *dep.find_column(pair.dep.name));
    }
    return changed;
  }

  // Of the dependent rows.
  [[nodiscard]] std::int64_t count(const std::string& predicate) const {
    const std::string table = binding.catalog.scan_of(binding.dep);
    return std::stoll(
        peek(binding, subst("SELECT count(*) FROM %s AS dep WHERE %s", table, predicate)).at(0));
  }
};

}  // namespace spind::plan
