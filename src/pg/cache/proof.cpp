#include "pg/cache/proof.h"

#include "pg/guard.h"

extern "C" {
#include "access/relation.h"
#include "access/visibilitymap.h"
#include "catalog/catalog.h"
#include "storage/predicate.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace spind::pg {
namespace {

XLogRecPtr lsn_of(Buffer buffer) {
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  const XLogRecPtr lsn = BufferGetLSNAtomic(buffer);
  LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
  return lsn;
}

struct MapEntries {
  bool are_all_visible = true;
  // The newest of the map's pages, each read after its bits.
  XLogRecPtr lsn = InvalidXLogRecPtr;
};

MapEntries look_up(Relation table, BlockRange blocks) {
  MapEntries entries;
  Buffer map = InvalidBuffer;
  for (BlockNumber block = blocks.first; block < blocks.end && entries.are_all_visible; ++block) {
    entries.are_all_visible = VM_ALL_VISIBLE(table, block, &map);
    if (BufferIsValid(map) && (block + 1 == blocks.end || !visibilitymap_pin_ok(block + 1, map))) {
      entries.lsn = std::max(entries.lsn, lsn_of(map));
    }
  }
  if (BufferIsValid(map)) ReleaseBuffer(map);
  return entries;
}

}  // namespace

// Storage that this transaction has made can be written without WAL, and by COPY FREEZE.  A virtual
// column changes with its expression, and a catalog is updated in place.
bool can_prove_unchanged(Relation table) {
  const TupleDesc columns = RelationGetDescr(table);
  for (int i = 0; i < columns->natts; ++i) {
    if (TupleDescAttr(columns, i)->attgenerated == 'v') return false;
  }
  return table->rd_tableam == GetHeapamTableAmRoutine() && RelationIsPermanent(table) &&
         !has_new_storage(table) && !IsCatalogRelation(table);
}

bool is_all_visible(Oid table, BlockRange blocks) {
  return guarded([&] {
    Relation relation = relation_open(table, NoLock);
    const bool is_visible = look_up(relation, blocks).are_all_visible;
    relation_close(relation, NoLock);
    return is_visible;
  });
}

bool is_unchanged_since(XLogRecPtr mark, Oid table, BlockRange blocks, BufferAccessStrategy ring,
                        std::uint64_t& pages_read) {
  return guarded([&] {
    Relation relation = relation_open(table, NoLock);
    const MapEntries map = look_up(relation, blocks);
    bool is_unchanged = map.are_all_visible && blocks.end <= RelationGetNumberOfBlocks(relation);
    for (BlockNumber block = blocks.first; is_unchanged && map.lsn > mark && block < blocks.end;
         ++block, ++pages_read) {
      CHECK_FOR_INTERRUPTS();
      const Buffer page = ReadBufferExtended(relation, MAIN_FORKNUM, block, RBM_NORMAL, ring);
      is_unchanged = lsn_of(page) <= mark;
      ReleaseBuffer(page);
    }
    // As a scan would.
    PredicateLockRelation(relation, GetActiveSnapshot());
    relation_close(relation, NoLock);
    return is_unchanged;
  });
}

}  // namespace spind::pg
