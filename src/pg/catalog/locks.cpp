#include "pg/catalog/locks.h"

#include <chrono>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "pg/session.h"
#include "pg/settings.h"

extern "C" {
#include "access/twophase.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "storage/lmgr.h"
#include "storage/lock.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"
}

namespace spind::pg {
namespace {

using Clock = std::chrono::steady_clock;

constexpr long kNapMilliseconds = 10;
// The share of the lock table that a run may fill, in quarters.
constexpr std::size_t kQuartersAllowed = 3;
// Where tables come and go all the time, the lists may never agree.
constexpr int kMostAttempts = 4;

constexpr const char* kStayedLocked = "locked by another session for longer than spind.lock_wait";
constexpr const char* kKeptChanging = "created or changed just as the run was starting";

void check_room_for(const std::vector<RelationFacts>& relations) {
  std::size_t needed = 0;
  for (const RelationFacts& relation : relations) {
    needed += relation.kind != RELKIND_PARTITIONED_TABLE ? 1 : guarded([&] {
      return static_cast<std::size_t>(
          list_length(find_all_inheritors(relation.relid, NoLock, nullptr)));
    });
  }
  const auto sessions = static_cast<std::size_t>(MaxBackends) + max_prepared_xacts;
  const std::size_t allowed_quarters = sessions * kQuartersAllowed;
  const std::size_t setting = (4 * needed + allowed_quarters - 1) / allowed_quarters;
  if (setting > static_cast<std::size_t>(max_locks_per_xact)) {
    SPIND_ERROR(errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
                errmsg("cannot lock %zu tables and partitions at once", needed),
                errdetail("They would leave too little of the lock table to other sessions."),
                errhint("Raise \"max_locks_per_transaction\" to at least %zu, or read fewer tables "
                        "with \"tables\" or \"exclude\".",
                        setting));
  }
}

bool try_lock(Oid relid) {
  return guarded([&] { return ConditionalLockRelationOid(relid, AccessShareLock); });
}

void unlock(Oid relid) {
  guarded([&] { UnlockRelationOid(relid, AccessShareLock); });
}

bool is_free(Oid relid) {
  if (!try_lock(relid)) return false;
  unlock(relid);
  return true;
}

// A table is read with ONLY, but a view may read its sources' inheritance children.
std::vector<Oid> read_through(const RelationFacts& member, const RelationFacts& root) {
  if (member.kind == RELKIND_VIEW) return sources_of_view(member.relid);
  if (member.kind != RELKIND_PARTITIONED_TABLE && root.kind != RELKIND_VIEW) return {};
  return children_of(member.relid);
}

class Locker {
 public:
  // Locks as many as it can without waiting.
  std::vector<LockedTable> lock(std::vector<RelationFacts> relations) {
    check_room_for(relations);
    std::vector<LockedTable> tables;
    for (RelationFacts& relation : relations) {
      std::vector<Oid> tree = lock_tree(relation);
      const char* failure = tree.empty() ? kStayedLocked : nullptr;
      tables.push_back({std::move(relation), std::move(tree), failure});
    }
    return tables;
  }

  [[nodiscard]] bool should_wait() const { return !busy_.empty() && Clock::now() < deadline_; }

  // Lets go of all locks, and waits for those that were busy.
  void start_again() {
    release_from(0);
    for (const Oid relid : std::exchange(busy_, {})) {
      while (Clock::now() < deadline_ && !is_free(relid)) nap(kNapMilliseconds);
    }
  }

 private:
  // Empty if any of it is busy.
  std::vector<Oid> lock_tree(const RelationFacts& root) {
    const std::size_t first = held_.size();
    std::vector<Oid> tree{root.relid};
    std::unordered_set<Oid> seen{root.relid};
    for (std::size_t next = 0; next < tree.size(); ++next) {
      check_for_interrupts();
      if (!lock_relation(tree[next])) {
        release_from(first);
        return {};
      }
      if (const std::optional<RelationFacts> member = describe_relation(tree[next])) {
        for (const Oid relid : read_through(*member, root)) {
          if (seen.insert(relid).second) tree.push_back(relid);
        }
      }
    }
    return tree;
  }

  // Planning a scan opens the table's indexes, and would wait for a REINDEX.  They are only tried,
  // since holding them all would take too many locks.
  bool lock_relation(Oid relid) {
    if (!try_lock(relid)) {
      busy_.push_back(relid);
      return false;
    }
    held_.push_back(relid);
    if (!describe_relation(relid)) return true;
    const std::vector<Oid> indexes = indexes_of(relid);
    const auto index = std::find_if_not(indexes.begin(), indexes.end(), is_free);
    if (index != indexes.end()) busy_.push_back(*index);
    return index == indexes.end();
  }

  void release_from(std::size_t first) {
    for (; held_.size() > first; held_.pop_back()) unlock(held_.back());
  }

  Clock::time_point deadline_ = Clock::now() + std::chrono::milliseconds(lock_wait_ms());
  std::vector<Oid> held_;
  std::vector<Oid> busy_;
};

void give_up_on_changed(const std::vector<LockedTable>& before, std::vector<LockedTable>& after) {
  std::unordered_map<Oid, const LockedTable*> earlier;
  for (const LockedTable& table : before) earlier[table.relation.relid] = &table;
  for (LockedTable& table : after) {
    const LockedTable* same = earlier[table.relation.relid];
    if (table.failure == nullptr && (same == nullptr || *same != table)) {
      table.failure = kKeptChanging;
    }
  }
}

}  // namespace

LockedTables lock_tables(const std::function<std::vector<RelationFacts>()>& list) {
  Locker locker;
  const auto survey = [&] {
    guarded(AcceptInvalidationMessages);
    return locker.lock(list());
  };
  for (int attempts = 0;; locker.start_again()) {
    const std::vector<LockedTable> before = survey();
    if (locker.should_wait()) continue;
    Snapshot snapshot = guarded([] { return RegisterSnapshot(GetTransactionSnapshot()); });
    std::vector<LockedTable> after = survey();
    if (after == before || ++attempts == kMostAttempts) {
      give_up_on_changed(before, after);
      return {std::move(after), snapshot};
    }
    guarded([&] { UnregisterSnapshot(snapshot); });
  }
}

}  // namespace spind::pg
