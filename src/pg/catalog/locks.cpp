#include "pg/catalog/locks.h"

#include <unordered_set>
#include <vector>

#include "pg/catalog/lock_watch.h"
#include "pg/session.h"

extern "C" {
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "storage/lmgr.h"
}

namespace spind::pg {
namespace {

using Clock = Patience::Clock;

constexpr long kNapMilliseconds = 10;

bool is_free(Oid relid) {
  if (!try_lock(relid)) return false;
  unlock(relid);
  return true;
}

// Goes through a relation and all that selecting from it reads.
class Tree {
 public:
  explicit Tree(Oid root) : members_{root}, seen_{root} {}

  // Returns InvalidOid at the end.
  Oid next() {
    check_for_interrupts();
    return next_ < members_.size() ? members_[next_++] : InvalidOid;
  }

  // Adds what a locked member reads.  Returns whether a snapshot, if given, agrees on that.
  bool descend(const RelationFacts& member, Snapshot snapshot = nullptr) {
    if (member.kind == RELKIND_VIEW) {
      is_under_view_ = true;
      add(sources_of_view(member.relid));
      return snapshot == nullptr || !was_redefined_since(snapshot, member.relid);
    }
    // A table is read with ONLY, but a view may read its sources' inheritance children.
    if (member.kind != RELKIND_PARTITIONED_TABLE && !is_under_view_) return true;
    const std::vector<Oid> children = children_of(member.relid);
    add(children);
    return snapshot == nullptr || children == children_of(member.relid, snapshot);
  }

 private:
  void add(const std::vector<Oid>& relids) {
    for (const Oid relid : relids) {
      if (seen_.insert(relid).second) members_.push_back(relid);
    }
  }

  std::vector<Oid> members_;
  std::unordered_set<Oid> seen_;
  std::size_t next_ = 0;
  bool is_under_view_ = false;
};

// Returns the first relation that is busy, if any is.
Oid try_lock_trees(std::span<const Oid> roots) {
  for (const Oid root : roots) {
    Tree tree(root);
    while (const Oid relid = tree.next()) {
      if (!try_lock(relid)) return relid;
      if (const std::optional<RelationFacts> member = describe_relation(relid)) {
        tree.descend(*member);
      }
    }
  }
  return InvalidOid;
}

// Returns the relation that was in the way, if any was.
Oid attempt(std::span<const Oid> relids, const std::function<void()>& action) {
  MemoryContext context = CurrentMemoryContext;
  ResourceOwner owner = CurrentResourceOwner;
  guarded([] { BeginInternalSubTransaction(nullptr); });
  MemoryContextSwitchTo(context);

  Oid busy = InvalidOid;
  ErrorData* error = nullptr;
  LockWatch watch(LockWatch::Response::kCancel);
  try {
    // This guard copies an error out of the memory that the rollback frees.
    guarded([&] {
      busy = try_lock_trees(relids);
      if (!OidIsValid(busy)) action();
    });
  } catch (const ServerError& caught) {
    error = caught.data();
  }
  watch.end();
  guarded(RollbackAndReleaseCurrentSubTransaction);
  MemoryContextSwitchTo(context);
  CurrentResourceOwner = owner;

  check_for_interrupts();
  // Once cancelled, the action may have failed in any way, or have caught the error and gone on.
  const bool gave_way = OidIsValid(watch.contested());
  if (error != nullptr && (!gave_way || watch.saw_real_cancel())) throw ServerError(error);
  return gave_way ? watch.contested() : busy;
}

}  // namespace

bool Patience::wait_for_any(std::span<const Oid> relids) {
  while (std::ranges::none_of(relids, is_free)) {
    if (left_ <= Clock::duration::zero()) return false;
    const Clock::time_point start = Clock::now();
    nap(kNapMilliseconds);
    spend(Clock::now() - start);
  }
  return true;
}

bool try_lock(Oid relid) {
  return guarded([&] {
    if (ConditionalLockRelationOid(relid, AccessShareLock)) return true;
    if (!is_locked_by_me(relid)) return false;
    // Whoever is in the queue waits for this transaction, which may therefore go first.
    LockRelationOid(relid, AccessShareLock);
    return true;
  });
}

void unlock(Oid relid) {
  guarded([&] { UnlockRelationOid(relid, AccessShareLock); });
}

Oid try_lock_accessories(const RelationFacts& table) {
  std::vector<Oid> relids = table.has_indexes ? indexes_of(table.relid) : std::vector<Oid>{};
  if (OidIsValid(table.toast)) {
    relids.push_back(table.toast);
    for (const Oid index : indexes_of(table.toast)) relids.push_back(index);
  }
  const auto busy = std::ranges::find_if_not(relids, try_lock);
  return busy == relids.end() ? InvalidOid : *busy;
}

Obstacle visit_tree(Oid root, Snapshot snapshot, const std::function<bool(Oid)>& wait_for,
                    const std::function<void(const RelationFacts&)>& visit) {
  Tree tree(root);
  while (const Oid relid = tree.next()) {
    while (!try_lock(relid)) {
      if (!wait_for(relid)) return {Obstacle::Kind::kLocked, relid};
    }
    const std::optional<RelationFacts> member = describe_if_intact(relid, snapshot);
    const bool is_intact = member && tree.descend(*member, snapshot);
    if (is_intact) visit(*member);
    unlock(relid);
    if (!is_intact) return {Obstacle::Kind::kChanged, relid};
  }
  return {};
}

bool would_misread(Snapshot snapshot, Oid root) {
  return static_cast<bool>(visit_tree(
      root, snapshot, [](Oid) { return false; }, [](const RelationFacts&) {}));
}

LockOutcome while_locked(std::span<const Oid> relids, Patience& patience,
                         const std::function<void()>& action) {
  for (bool is_repeat = false;; is_repeat = true) {
    const Clock::time_point start = Clock::now();
    const Oid busy = attempt(relids, action);
    if (!OidIsValid(busy)) return LockOutcome::kDone;
    if ((is_repeat && !patience.spend(Clock::now() - start)) || !patience.wait_for(busy)) {
      return LockOutcome::kStayedLocked;
    }
  }
}

}  // namespace spind::pg
