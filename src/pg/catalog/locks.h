// Locks a run's tables against being dropped, truncated or rewritten.
//
// It tries and naps instead of joining the lock queue.  So it cannot deadlock with a migration,
// and can give up on a table without an error.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <vector>

#include "pg/catalog/relations.h"

namespace spind::pg {

class TableLocker {
 public:
  // Fails at once if the relations and their partitions would crowd the server's lock table.
  explicit TableLocker(const std::vector<RelationFacts>& relations);

  // Returns the relation and all partitions below it, or nothing if one stayed locked.  All calls
  // together wait no longer than spind.lock_wait.
  std::optional<std::vector<Oid>> lock(const RelationFacts& relation);

 private:
  bool acquire(Oid relid);
  bool acquire_with_indexes(Oid relid);

  std::chrono::steady_clock::duration patience_;
};

}  // namespace spind::pg
