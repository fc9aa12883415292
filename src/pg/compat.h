// Everything that differs between PostgreSQL 15 and 18.  These functions can raise errors.
#pragma once

#include "pg/server.h"

extern "C" {
#include "access/heapam.h"
#include "catalog/pg_namespace.h"
#include "executor/executor.h"
#include "nodes/parsenodes.h"
#include "storage/bufmgr.h"
#include "storage/fd.h"
#include "storage/proc.h"
#include "utils/acl.h"
#include "utils/backend_status.h"
#include "utils/rel.h"
#include "utils/wait_event.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif
}

static_assert(PG_VERSION_NUM >= 150000, "spind needs PostgreSQL 15 or later");

namespace spind::pg {

inline bool may_use_schema(Oid schema) {
#if PG_VERSION_NUM >= 160000
  return object_aclcheck(NamespaceRelationId, schema, GetUserId(), ACL_USAGE) == ACLCHECK_OK;
#else
  return pg_namespace_aclcheck(schema, GetUserId(), ACL_USAGE) == ACLCHECK_OK;
#endif
}

// Before version 16, a walker is passed as a function with no prototype.
inline auto as_tree_walker(bool (*walker)(Node*, void*)) {
#if PG_VERSION_NUM >= 160000
  return walker;
#else
  return reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(walker));
#endif
}

inline bool may_become(Oid role) {
#if PG_VERSION_NUM >= 160000
  return member_can_set_role(GetUserId(), role);
#else
  return is_member_of_role(GetUserId(), role);
#endif
}

// From 1 to pgstat_fetch_stat_numbackends(), in the transaction's copy of the status entries.
inline const PgBackendStatus& backend_status(int index) {
#if PG_VERSION_NUM >= 160000
  return pgstat_get_local_beentry_by_index(index)->backendStatus;
#else
  return pgstat_fetch_stat_local_beentry(index)->backendStatus;
#endif
}

// The head of a ring of this process's PROCLOCKs.
inline const auto* my_lock_list(int partition) {
#if PG_VERSION_NUM >= 160000
  return &MyProc->myProcLocks[partition].head;
#else
  return &MyProc->myProcLocks[partition];
#endif
}

inline bool holds_lock(const LOCKTAG& tag, LOCKMODE mode) {
#if PG_VERSION_NUM >= 170000
  return LockHeldByMe(&tag, mode, false);
#else
  return LockHeldByMe(&tag, mode);
#endif
}

inline void insert_index_tuples(ResultRelInfo* table, TupleTableSlot* row, EState* executor) {
#if PG_VERSION_NUM >= 160000
  ExecInsertIndexTuples(table, row, executor, false, false, nullptr, NIL, false);
#else
  ExecInsertIndexTuples(table, row, executor, false, false, nullptr, NIL);
#endif
}

// Whether the current transaction has created, truncated or rewritten it.
inline bool has_new_storage(Relation relation) {
#if PG_VERSION_NUM >= 160000
  const SubTransactionId rewriter = relation->rd_firstRelfilelocatorSubid;
#else
  const SubTransactionId rewriter = relation->rd_firstRelfilenodeSubid;
#endif
  return relation->rd_createSubid != InvalidSubTransactionId || rewriter != InvalidSubTransactionId;
}

// The most that one call of file_read or file_write may be asked for.
inline constexpr std::size_t kMostFileBytes = std::size_t{1} << 30;

inline ssize_t file_read(File file, void* data, std::size_t size, off_t offset) {
  return FileRead(file, static_cast<char*>(data), static_cast<int>(size), offset,
                  WAIT_EVENT_BUFFILE_READ);
}

inline ssize_t file_write(File file, const void* data, std::size_t size, off_t offset) {
  return FileWrite(file, static_cast<char*>(const_cast<void*>(data)), static_cast<int>(size),
                   offset, WAIT_EVENT_BUFFILE_WRITE);
}

struct BlockRange {
  BlockNumber first = 0;
  BlockNumber end = InvalidBlockNumber;  // may lie past the end of the table
};

// Makes a heap scan that has not started read some blocks only, and through the caller's buffer
// ring whatever the table's size.  Call unsteer_heap_scan() before the scan is ended.
inline void steer_heap_scan(TableScanDesc scan, BlockRange blocks, BufferAccessStrategy ring) {
  auto* heap = reinterpret_cast<HeapScanDesc>(scan);
  blocks.end = std::min(blocks.end, heap->rs_nblocks);
#if PG_VERSION_NUM >= 170000
  struct Unread {
    HeapScanDesc heap;
    BlockRange blocks;
  };
  const auto next_block = [](ReadStream*, void* state, void*) {
    auto* left = static_cast<Unread*>(state);
    // The heap leaves this to its callback.  Without it, each row is taken from a new block.
    left->heap->rs_inited = true;
    return left->blocks.first < left->blocks.end ? left->blocks.first++ : InvalidBlockNumber;
  };
  auto* left = new (palloc(sizeof(Unread))) Unread{heap, blocks};
  read_stream_end(heap->rs_read_stream);
  heap->rs_read_stream = read_stream_begin_relation(READ_STREAM_SEQUENTIAL, ring, scan->rs_rd,
                                                    MAIN_FORKNUM, next_block, left, 0);
#else
  const bool is_empty = blocks.first >= blocks.end;
  heap_setscanlimits(scan, is_empty ? 0 : blocks.first, is_empty ? 0 : blocks.end - blocks.first);
  heap->rs_strategy = ring;
#endif
}

inline void unsteer_heap_scan(TableScanDesc scan) {
  // The scan would free the ring.
  reinterpret_cast<HeapScanDesc>(scan)->rs_strategy = nullptr;
}

}  // namespace spind::pg
