// Gathers the suggestions that a person reviews as one: the branches of a polymorphic column, and
// the copies of one key in the schemas of many tenants.
#pragma once

#include <vector>

#include "client/rows.h"

namespace spind::client {

struct Entry {
  // In the order that they were given.
  std::vector<Row> members;
  // The dependent tables' schemas, sorted.
  model::Strings schemas{};
  // The column that picks the parent, as SQL spells it; empty unless there are several branches.
  std::string selector{};
  // The first of those that are like most,
  std::size_t typical = 0;
  // and the places of those that need a look of their own.
  std::vector<std::size_t> differing{};
};

// The rows are suggestions or keys, and must outlast the result.  Each entry comes where its first
// member does.
std::vector<Entry> entries_of(const Rows& rows);

}  // namespace spind::client
