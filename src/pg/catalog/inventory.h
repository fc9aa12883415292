// Takes the inventory of a run from the system catalogs.
#pragma once

#include "core/app/scan/inventory.h"
#include "pg/catalog/locks.h"
#include "pg/catalog/types.h"

extern "C" {
#include "utils/snapshot.h"
}

namespace spind::pg {

using app::ColumnEntry;
using app::NestedColumn;
using app::Request;
using app::TableEntry;
using model::Skipped;

struct Inventory : app::Inventory {
  // What the tables must be read under.  It is registered until read_tables() is done with it.
  Snapshot snapshot = nullptr;
  // What is left of spind.lock_wait.
  Patience patience;
};

// Describes the tables as its snapshot shows them, and keeps no lock.
Inventory take_inventory(const Request& request);

}  // namespace spind::pg
