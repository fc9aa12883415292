// What runs, checks and exports have in common: which relationships are watched, and their counts.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/app/advice.h"
#include "core/app/calls.h"
#include "core/app/swaps.h"

namespace spind::app {

// The accepted, declared and NOT VALID relationships that no valid constraint enforces.
// The swaps are those that the store may not have taken in.
std::vector<Binding> watched(Reader& reader, const Swaps& swaps = {});

// The tables of a label, or all tables.
class LabelScope {
 public:
  // Throws if nothing is stored under the label.
  LabelScope(Reader& reader, const Label& label);

  [[nodiscard]] bool has(const Table& table) const {
    return !tables_ || tables_->contains(table.id) || tables_->contains(table.root) ||
           counted_.contains({table.schema, table.name});
  }

 private:
  std::optional<Oids> tables_;
  // By name, for a table that has been swapped in.
  std::set<std::pair<std::string, std::string>> counted_;
};

// Sets the relationship, and its names and owners as they are now.
void describe(Count& count, const Binding& binding);

// Has the batch fill in live counts, or a note that says why there are none.
void try_recount(Batch& batch, Count& count, const Binding& binding);

// What a count of no rows means for a path or a condition; null for whole columns.
const char* why_no_rows(const Relationship& relationship);

// Fills in how a count differs from the one before, whose `below_threshold` it still has.
void compare(Count& count, std::optional<double> threshold);

// Stores the counts of one run or check, with their ids, and announces any changes.
void add_to_history(Host& host, std::span<Count> counts);

// Those of the current runs, and of the newest check since each.
std::vector<Count> latest_counts(Reader& reader);

ListedCount as_listed(Count count, bool is_latest);

}  // namespace spind::app
