#include "pg/read/cursor.h"

#include <utility>

#include "pg/catalog/relations.h"
#include "pg/datums.h"
#include "pg/session.h"

extern "C" {
#include "access/tableam.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_class.h"
#include "executor/spi.h"
#include "optimizer/planner.h"
#include "tcop/pquery.h"
}

namespace spind::pg {
namespace {

planner_hook_type next_planner_hook = nullptr;

// Set while a cursor on anything but a view is being opened.
struct Planning {
  const char* query = nullptr;
  Oid relid = InvalidOid;
  Oid owner = InvalidOid;
};
Planning planning;

PlannedStmt* plan_as_owner(Query* query, const char* text, int options, ParamListInfo parameters) {
  const planner_hook_type plan =
      next_planner_hook != nullptr ? next_planner_hook : standard_planner;
  if (planning.query == nullptr || text == nullptr || strcmp(text, planning.query) != 0) {
    return plan(query, text, options, parameters);
  }
  const Planning expected = std::exchange(planning, {});
  // Our lock does not stop a schema from being renamed.
  if (linitial_node(RangeTblEntry, query->rtable)->relid != expected.relid) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
            errmsg("a schema was renamed while spind was reading its tables"));
  }
  PlannedStmt* planned = nullptr;
  const int level = NewGUCNestLevel();
  as_role(expected.owner, [&] { planned = plan(query, text, options, parameters); });
  AtEOXact_GUC(false, level);
  return planned;
}

std::string query_for(const RelationFacts& relation, const std::vector<std::string>& columns) {
  std::string query;
  for (const std::string& column : columns)
    query += (query.empty() ? "SELECT " : ", ") + quoted(column);
  return query + (relation.kind == RELKIND_PARTITIONED_TABLE ? " FROM " : " FROM ONLY ") +
         quoted(relation.schema, relation.name);
}

Portal open_portal(const std::string& query, ResourceOwner locks) {
  return guarded([&] {
    ResourceOwner outer = std::exchange(CurrentResourceOwner, locks);
    SPIParseOpenOptions options{};
    options.cursorOptions = CURSOR_OPT_NO_SCROLL;
    options.read_only = true;
    Portal portal = SPI_cursor_parse_open(nullptr, query.c_str(), &options);
    CurrentResourceOwner = outer;
    return portal;
  });
}

}  // namespace

void install_cursor_hook() { next_planner_hook = std::exchange(planner_hook, plan_as_owner); }

Cursor::Cursor(const ScanTarget& target, const std::vector<std::string>& columns,
               BufferAccessStrategy ring)
    : locks_(guarded([] { return ResourceOwnerCreate(CurrentResourceOwner, "spind scan"); })) {
  const RelationFacts relation = describe_relation(target.relid).value();
  const std::string query = query_for(relation, columns);
  // Planning a view runs code of others than its owner, which must not gain the owner's rights.
  if (relation.kind == RELKIND_VIEW) {
    portal_ = open_portal(query, locks_);
    return;
  }

  struct Forget {
    ~Forget() { planning = {}; }
  } const forget;
  planning = {query.c_str(), target.relid, relation.owner};
  // Selecting from a partitioned table ignores the grants and policies of its partitions.
  as_role(target.access == Access::kPartition ? BOOTSTRAP_SUPERUSERID : GetUserId(),
          [&] { portal_ = open_portal(query, locks_); });
  if (target.access != Access::kQuery) steer(target, ring);
}

// A range of ctids would do to split a table, but needs a grant on the whole table and reads
// through all of shared_buffers.  Instead the plan's sequential scan, which would begin its heap
// scan on the first fetch, is handed one that covers just our blocks.
void Cursor::steer(const ScanTarget& target, BufferAccessStrategy ring) {
  guarded([&] {
    PlanState* plan = portal_->queryDesc->planstate;
    auto* node = reinterpret_cast<ScanState*>(plan);
    if (!IsA(plan, SeqScanState) ||
        node->ss_currentRelation->rd_tableam != GetHeapamTableAmRoutine()) {
      if (target.blocks.first == 0 && target.blocks.end == InvalidBlockNumber) return;
      elog(ERROR, "unexpected plan for reading part of relation %u", target.relid);
    }
    ResourceOwner outer_owner = std::exchange(CurrentResourceOwner, portal_->resowner);
    MemoryContext outer_context = MemoryContextSwitchTo(plan->state->es_query_cxt);
    steered_ = table_beginscan_strat(node->ss_currentRelation, plan->state->es_snapshot, 0, nullptr,
                                     false, false);
    node->ss_currentScanDesc = steered_;
    steer_heap_scan(steered_, target.blocks, ring);
    MemoryContextSwitchTo(outer_context);
    CurrentResourceOwner = outer_owner;
  });
}

// SPI_cursor_fetch would copy every row, which doubles the cost of reading.
std::uint64_t Cursor::fetch(std::size_t rows, DestReceiver* receiver) {
  return guarded(
      [&] { return PortalRunFetch(portal_, FETCH_FORWARD, static_cast<long>(rows), receiver); });
}

void Cursor::close() {
  guarded([&] {
    if (steered_ != nullptr) unsteer_heap_scan(steered_);
    ResourceOwner outer = std::exchange(CurrentResourceOwner, locks_);
    SPI_cursor_close(portal_);
    CurrentResourceOwner = outer;
  });
  release_locks(locks_);
}

void release_locks(ResourceOwner owner) {
  guarded([&] {
    for (const ResourceReleasePhase phase :
         {RESOURCE_RELEASE_BEFORE_LOCKS, RESOURCE_RELEASE_LOCKS, RESOURCE_RELEASE_AFTER_LOCKS}) {
      ResourceOwnerRelease(owner, phase, false, false);
    }
    ResourceOwnerDelete(owner);
  });
}

}  // namespace spind::pg
