// The read phase: every table once, under one snapshot, into chunks.
#pragma once

#include <functional>
#include <vector>

#include "core/engine/job.h"
#include "core/engine/nested/shred.h"
#include "core/engine/sort/chunk.h"
#include "pg/catalog/inventory.h"
#include "pg/read/cursor.h"

namespace spind::pg {

// Every scan runs within this, which unregisters the inventory's snapshot when it is done,
void under_scan_settings(Snapshot snapshot, const std::function<void()>& action);
// and within one of these: the first for a table's leaves, the second for a query on a relation.
// That one keeps the caller's settings, on which the rows can depend.  It gives way as
// while_locked() does, so its action may be run again.
void with_sequential_scans(const std::function<void()>& action);
Obstacle as_restricted_reader(Oid relid, Patience& patience,
                              const std::function<Obstacle()>& action);

// A table's leaves, in parts so short that a lock is soon released even if they have no live row.
std::vector<ScanTarget> parts_of(const TableEntry& table, std::uint64_t most_blocks);
// The blocks that spind.read_rate allows in a moment, or else this many.
std::uint64_t throttled(std::uint64_t blocks);

struct ReadTables {
  // Both are indexed by TableId.
  std::vector<engine::Chunks> chunks;
  std::vector<std::vector<nested::Shreds>> shreds;  // for each of TableEntry::nested
  // One for each table that was left out.
  std::vector<Obstacle> obstacles;
};

enum class Shards : std::uint8_t { kReadByQuery, kLeaveToNodes };

// A table that changes or stays locked meanwhile is taken out of the inventory and listed as
// skipped, as is a column with a value that is too large.  That renumbers the tables and columns,
// so no id may be kept from before.
ReadTables read_tables(engine::Leader& leader, Inventory& inventory, const engine::Options& options,
                       Shards shards = Shards::kReadByQuery);

}  // namespace spind::pg
