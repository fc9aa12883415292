#include "pg/catalog/locks.h"

#include "pg/session.h"
#include "pg/settings.h"

extern "C" {
#include "access/twophase.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "storage/lmgr.h"
#include "storage/lock.h"
}

namespace spind::pg {
namespace {

constexpr long kNapMilliseconds = 10;
// The share of the lock table that a run may fill, in quarters.
constexpr std::size_t kQuartersAllowed = 3;

void append_partitions(Oid parent, std::vector<Oid>& tree) {
  guarded([&] {
    List* children = find_inheritance_children(parent, NoLock);
    for (int i = 0; i < list_length(children); ++i) tree.push_back(list_nth_oid(children, i));
    list_free(children);
  });
}

void unlock(Oid relid) {
  guarded([&] { UnlockRelationOid(relid, AccessShareLock); });
}

}  // namespace

TableLocker::TableLocker(const std::vector<RelationFacts>& relations)
    : patience_(std::chrono::milliseconds(lock_wait_ms())) {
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

bool TableLocker::acquire(Oid relid) {
  while (!guarded([&] { return ConditionalLockRelationOid(relid, AccessShareLock); })) {
    if (patience_.count() <= 0) return false;
    const auto start = std::chrono::steady_clock::now();
    nap(kNapMilliseconds);
    patience_ -= std::chrono::steady_clock::now() - start;
  }
  return true;
}

// Planning a scan opens the table's indexes, and would wait for a REINDEX.  They are only tried,
// since holding them all would take too many locks.
bool TableLocker::acquire_with_indexes(Oid relid) {
  if (!acquire(relid)) return false;
  if (!describe_relation(relid)) return true;
  for (const Oid index : indexes_of(relid)) {
    const bool is_free = acquire(index);
    unlock(is_free ? index : relid);
    if (!is_free) return false;
  }
  return true;
}

std::optional<std::vector<Oid>> TableLocker::lock(const RelationFacts& relation) {
  check_for_interrupts();
  std::vector<Oid> tree{relation.relid};
  for (std::size_t next = 0; next < tree.size(); ++next) {
    if (!acquire_with_indexes(tree[next])) {
      for (std::size_t held = 0; held < next; ++held) unlock(tree[held]);
      return std::nullopt;
    }
    if (relation.kind == RELKIND_PARTITIONED_TABLE) append_partitions(tree[next], tree);
  }
  return tree;
}

}  // namespace spind::pg
