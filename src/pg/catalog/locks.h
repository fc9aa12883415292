// Locks a run's tables against being dropped, truncated or rewritten, and takes its snapshot.
//
// The run tries each lock instead of joining its queue, and holds none while it waits for one.  So
// it cannot deadlock with a migration or hold one up halfway, and can give up on a table without
// an error.
//
// Tables can be replaced between being listed and being locked, and no lock that a reader may take
// keeps a partition from being attached.  So they are listed on both sides of the snapshot, and if
// the two lists differ, everything starts again.
#pragma once

#include <functional>
#include <vector>

#include "pg/catalog/relations.h"

namespace spind::pg {

struct LockedTable {
  RelationFacts relation;
  // The relation and all that selecting from it reads: partitions, or the sources of a view.
  std::vector<Oid> tree;
  // If set, why the table could not be pinned down.
  const char* failure = nullptr;

  bool operator==(const LockedTable&) const = default;
};

struct LockedTables {
  std::vector<LockedTable> tables;
  // Registered.  The statement's own predates the locks, and would miss a table's reloaded rows.
  Snapshot snapshot = nullptr;
};

// The tables are those of the last call of `list`, in its order.  Waits no longer than
// spind.lock_wait in all, and fails at once if the locks would crowd the server's lock table.
LockedTables lock_tables(const std::function<std::vector<RelationFacts>()>& list);

}  // namespace spind::pg
