// The read phase: every table once, under one snapshot, into chunks.
#pragma once

#include <functional>
#include <vector>

#include "core/app/scan/harvest.h"
#include "pg/cache/cache.h"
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

enum class Shards : std::uint8_t { kReadByQuery, kLeaveToNodes };

// What the cache has unchanged is left for Cache::complete().
app::Harvests read_tables(engine::Leader& leader, Inventory& inventory,
                          const engine::Options& options, Shards shards = Shards::kReadByQuery,
                          Cache* cache = nullptr);

}  // namespace spind::pg
