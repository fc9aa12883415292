// Takes the inventory of a run from the system catalogs, as the connection's snapshot shows them.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "client/host/remote_database.h"
#include "core/app/scan/inventory.h"

namespace spind::client {

// What it takes to select from a table or a partition.
struct Source {
  Oid id = 0;
  std::string name;  // as SQL must spell it
  char kind = 'r';   // pg_class.relkind
  // Whether only a query can tell its rows, which may then depend on the user's settings.
  bool is_computed = false;
  // Without a TOAST table that holds something, no value is large.
  bool may_have_large_values = true;
  double blocks_per_row = 0;  // zero if unknown
};

// A table has leaves only where the role may read each by itself.
struct Inventory : app::Inventory {
  std::unordered_map<Oid, Source> sources;
  // Those that another session has locked against readers, or waits to.
  std::vector<Oid> busy;
};

// Keeps no lock on a user's table.
Inventory take_inventory(RemoteDatabase& database, const app::Request& request);

std::vector<Oid> busy_among(RemoteDatabase& database, const std::vector<Oid>& relations);

}  // namespace spind::client
