// Locks on users' tables, which are held briefly and given up to whoever wants them.
//
// A lock is tried, never queued for, and none is held while waiting for another.  So a run cannot
// deadlock with a migration or hold one up halfway, and can give up on a table without an error.
// In return a table can change between two locks.  Whoever takes one therefore compares the catalog
// with what the run's snapshot shows of it.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>

#include "pg/catalog/relations.h"

namespace spind::pg {

using app::Obstacle;

// What is left of the time that may be spent waiting for locks.
class Patience {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Patience(int milliseconds = 0) : left_(std::chrono::milliseconds(milliseconds)) {}

  // Returns whether one of the relations is free, or came free in time.
  bool wait_for_any(std::span<const Oid> relids);
  bool wait_for(Oid relid) { return wait_for_any({&relid, 1}); }
  // Returns whether any time is left.
  bool spend(Clock::duration time) { return (left_ -= time) > Clock::duration::zero(); }

 private:
  Clock::duration left_;
};

// In ACCESS SHARE mode, for the current resource owner.
bool try_lock(Oid relid);
void unlock(Oid relid);

// Locks the indexes and TOAST of a locked table, for which a scan would queue.  Returns the first
// that is busy, if any is.
Oid try_lock_accessories(const RelationFacts& table);

// Visits a relation and all that selecting from it reads: partitions, or the sources of a view.
// Each is locked while it is visited.  Stops at one that stays locked, or that the snapshot would
// misread because it has since been dropped, truncated, rewritten, repartitioned or redefined.
Obstacle visit_tree(Oid root, Snapshot snapshot, const std::function<bool(Oid)>& wait_for,
                    const std::function<void(const RelationFacts&)>& visit);

enum class LockOutcome : std::uint8_t { kDone, kStayedLocked };

// Runs any query in a way that holds nobody up.  Locks the relations and all that they read, and
// runs the action in a subtransaction that is always rolled back, which releases every lock.  So
// the action must write nothing, and must copy its results out of SPI's memory.
//
// If a session waits for one of the locks, or the action queues for a further relation, the action
// is cancelled and later run again.  Waiting and futile repeats use up the patience.
// Any other error is thrown after the rollback, so the caller may go on, unless it is
// ERRCODE_QUERY_CANCELED: that is a real cancel or timeout.
LockOutcome while_locked(std::span<const Oid> relids, Patience& patience,
                         const std::function<void()>& action);

// For an action whose snapshot is older than its locks, as under REPEATABLE READ.
bool would_misread(Snapshot snapshot, Oid root);

}  // namespace spind::pg
