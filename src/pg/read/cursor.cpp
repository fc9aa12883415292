#include "pg/read/cursor.h"

#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "core/app/scan/tokens.h"
#include "pg/catalog/lock_watch.h"
#include "pg/catalog/privileges.h"
#include "pg/datums.h"
#include "pg/session.h"

extern "C" {
#include "access/genam.h"
#include "access/relation.h"
#include "access/tableam.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "executor/spi.h"
#include "executor/tstoreReceiver.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"
#include "tcop/pquery.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace spind::pg {
namespace {

constexpr std::uint64_t kRowsPerBatch = 1024;

planner_hook_type next_planner_hook = nullptr;

// Has only the rights of PUBLIC, as no role has this number.
constexpr Oid kNobody = 1;

// Set while one of our queries is being planned.  A scan's table is known beforehand.
struct Planning {
  const char* query = nullptr;
  Oid relid = InvalidOid;
  Oid owner = InvalidOid;
};
Planning planning;

struct ForgetPlanning {
  ~ForgetPlanning() { planning = {}; }
};

// The server keeps the expressions of indexes and partition keys once they are evaluated, so the
// planner's role needs no right to them.
void evaluate_as_owner(Relation table) {
  as_role(table->rd_rel->relowner, [&] { RelationGetPartitionKey(table); });
  const List* indexes = RelationGetIndexList(table);
  for (int i = 0; i < list_length(indexes); ++i) {
    Relation index = index_open(list_nth_oid(indexes, i), AccessShareLock);
    as_role(table->rd_rel->relowner, [&] {
      RelationGetIndexExpressions(index);
      RelationGetIndexPredicate(index);
    });
    index_close(index, NoLock);
  }
}

// Returns the role to plan as: the one owner of the locked tables who is no superuser.  Views and
// foreign tables need the caller's grants and mappings even then.
Oid prepare_tables_of(Query* query) {
  List* tables = NIL;
  List* others = NIL;
  bool has_row_security = false;
  extract_query_dependencies(reinterpret_cast<Node*>(query), &tables, &others, &has_row_security);
  Oid least = InvalidOid;
  bool needs_caller = false;
  for (int i = 0; i < list_length(tables); ++i) {
    const List* tree = find_all_inheritors(list_nth_oid(tables, i), NoLock, nullptr);
    for (int k = 0; k < list_length(tree); ++k) {
      if (k > 0 && !is_locked_by_me(list_nth_oid(tree, k))) continue;
      Relation table = relation_open(list_nth_oid(tree, k), AccessShareLock);
      const char kind = table->rd_rel->relkind;
      needs_caller = needs_caller || kind == RELKIND_VIEW || kind == RELKIND_FOREIGN_TABLE;
      if (const Oid owner = table->rd_rel->relowner; !superuser_arg(owner)) {
        least = least == InvalidOid || least == owner ? owner : kNobody;
        evaluate_as_owner(table);
      }
      relation_close(table, NoLock);
    }
  }
  return needs_caller ? InvalidOid : least;
}

PlannedStmt* plan_as_owner(Query* query, const char* text, int options, ParamListInfo parameters) {
  const planner_hook_type plan =
      next_planner_hook != nullptr ? next_planner_hook : standard_planner;
  if (planning.query == nullptr || text == nullptr || strcmp(text, planning.query) != 0) {
    return plan(query, text, options, parameters);
  }
  Planning expected = std::exchange(planning, {});
  const int level = NewGUCNestLevel();
  if (!OidIsValid(expected.relid)) {
    expected.owner = prepare_tables_of(query);
  } else if (linitial_node(RangeTblEntry, query->rtable)->relid != expected.relid) {
    // Our lock does not stop a schema from being renamed.
    ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
            errmsg("a schema was renamed while spind was reading its tables"));
  }
  PlannedStmt* planned = nullptr;
  const auto make_plan = [&] { planned = plan(query, text, options, parameters); };
  if (OidIsValid(expected.owner)) {
    as_role(expected.owner, make_plan);
  } else {
    make_plan();
  }
  AtEOXact_GUC(false, level);
  return planned;
}

// The named columns of a locked relation as they are now.  Nothing if one was dropped or retyped.
std::optional<std::vector<AttributeFacts>> find_columns(Oid relid,
                                                        const std::vector<std::string>& names) {
  const std::vector<AttributeFacts> known = attributes_of(relid, GetActiveSnapshot());
  const std::vector<AttributeFacts> current = current_attributes_of(relid);
  std::unordered_map<std::string_view, const AttributeFacts*> by_name;
  for (const AttributeFacts& attribute : known) by_name[attribute.name] = &attribute;
  std::vector<AttributeFacts> columns;
  for (const std::string& name : names) {
    const AttributeFacts* was = by_name[name];
    if (was == nullptr || !was->has_type_of(current.at(was->attnum - 1))) return std::nullopt;
    columns.push_back(current[was->attnum - 1]);
  }
  return columns;
}

bool may_still_read(Oid relid, const std::vector<AttributeFacts>& columns) {
  std::vector<AttrNumber> attnums(columns.size());
  std::ranges::transform(columns, attnums.begin(), &AttributeFacts::attnum);
  return guarded([&] { return may_read(relid, attnums); });
}

std::string query_for(const RelationFacts& relation, const std::vector<AttributeFacts>& columns) {
  std::string query;
  for (const AttributeFacts& column : columns)
    query += (query.empty() ? "SELECT " : ", ") + quoted(column.name);
  return query + (relation.kind == RELKIND_PARTITIONED_TABLE ? " FROM " : " FROM ONLY ") +
         quoted(relation.schema, relation.name);
}

Portal open_portal(const std::string& query) {
  return guarded([&] {
    SPIParseOpenOptions options{};
    options.cursorOptions = CURSOR_OPT_NO_SCROLL;
    options.read_only = true;
    Portal portal = SPI_cursor_parse_open(nullptr, query.c_str(), &options);
    // A closed portal leaves its locks to its parent, which would be the transaction.
    ResourceOwnerNewParent(portal->resowner, CurrentResourceOwner);
    return portal;
  });
}

Portal open_cursor(const RelationFacts& relation, const std::string& query, Access access) {
  // Planning a view runs code of others than its owner, which must not gain the owner's rights.
  if (relation.kind == RELKIND_VIEW) return open_portal(query);

  const ForgetPlanning forget;
  planning = {query.c_str(), relation.relid, relation.owner};
  Portal portal = nullptr;
  // Selecting from a partitioned table ignores the grants and policies of its partitions.
  as_role(access == Access::kPartition ? BOOTSTRAP_SUPERUSERID : GetUserId(),
          [&] { portal = open_portal(query); });
  return portal;
}

// A range of ctids would do to split a table, but needs a grant on the whole table and reads
// through all of shared_buffers.  Instead the plan's sequential scan, which would begin its heap
// scan on the first fetch, is handed one that covers just our blocks.
TableScanDesc steer(Portal portal, const ScanTarget& target, BufferAccessStrategy ring) {
  return guarded([&]() -> TableScanDesc {
    PlanState* plan = portal->queryDesc->planstate;
    auto* node = reinterpret_cast<ScanState*>(plan);
    if (!IsA(plan, SeqScanState) ||
        node->ss_currentRelation->rd_tableam != GetHeapamTableAmRoutine()) {
      if (target.is_whole) return nullptr;
      elog(ERROR, "unexpected plan for reading part of relation %u", target.relid);
    }
    ResourceOwner outer_owner = std::exchange(CurrentResourceOwner, portal->resowner);
    MemoryContext outer_context = MemoryContextSwitchTo(plan->state->es_query_cxt);
    node->ss_currentScanDesc = table_beginscan_strat(
        node->ss_currentRelation, plan->state->es_snapshot, 0, nullptr, false, false);
    steer_heap_scan(node->ss_currentScanDesc, target.blocks, ring);
    MemoryContextSwitchTo(outer_context);
    CurrentResourceOwner = outer_owner;
    return node->ss_currentScanDesc;
  });
}

// SPI_cursor_fetch would copy every row, which doubles the cost of reading.
std::uint64_t fetch_from(Portal portal, std::uint64_t rows, DestReceiver* receiver) {
  return guarded(
      [&] { return PortalRunFetch(portal, FETCH_FORWARD, static_cast<long>(rows), receiver); });
}

// A change of settings costs too much to make for each row, so the rows wait in batches.
std::uint64_t fetch_in_batches(Portal portal, std::uint64_t rows, DestReceiver* receiver) {
  Tuplestorestate* batch = nullptr;
  DestReceiver* keeper = nullptr;
  TupleTableSlot* row = nullptr;
  guarded([&] {
    batch = tuplestore_begin_heap(false, false, work_mem);
    keeper = CreateDestReceiver(DestTuplestore);
    SetTuplestoreDestReceiverParams(keeper, batch, CurrentMemoryContext, false, nullptr, nullptr);
    row = MakeSingleTupleTableSlot(portal->tupDesc, &TTSOpsMinimalTuple);
  });
  std::uint64_t sent = 0;
  for (std::uint64_t asked = 0; sent == asked && sent < rows;) {
    asked = std::min(rows, sent + kRowsPerBatch);
    fetch_from(portal, asked - sent, keeper);
    with_fixed_printing([&] {
      guarded([&] {
        while (tuplestore_gettupleslot(batch, true, false, row) &&
               receiver->receiveSlot(row, receiver)) {
          CHECK_FOR_INTERRUPTS();
          ++sent;
        }
        ExecClearTuple(row);
        tuplestore_clear(batch);
      });
    });
  }
  guarded([&] {
    ExecDropSingleTupleTableSlot(row);
    keeper->rDestroy(keeper);
    tuplestore_end(batch);
  });
  return sent;
}

// One snapshot finds the rows of one file in the same order each time.
bool skip_rows(Portal portal, std::uint64_t rows) {
  const auto nothing = [](DestReceiver*) {};
  DestReceiver skipper{[](TupleTableSlot*, DestReceiver*) { return !LockWatch::must_stop(); },
                       [](DestReceiver*, int, TupleDesc) {}, nothing, nothing, DestTuplestore};
  return rows == 0 || fetch_from(portal, rows, &skipper) == rows;
}

Obstacle lock_and_read(ScanTarget& target, const std::vector<std::string>& names,
                       BufferAccessStrategy ring, const std::function<void(const FetchRows&)>& read,
                       const IsNeeded& is_needed) {
  using enum Obstacle::Kind;
  const Oid relid = target.relid;
  if (!try_lock(relid)) return {kLocked, relid};
  const std::optional<RelationFacts> relation = describe_if_intact(relid, GetActiveSnapshot());
  if (!relation) return {kChanged, relid};
  const std::optional<std::vector<AttributeFacts>> columns = find_columns(relid, names);
  if (!columns) return {kChanged, relid};
  if (target.access == Access::kTable && !may_still_read(relid, *columns)) return {kDenied, relid};
  if (!is_needed(*relation, *columns)) return {};
  const bool is_query = target.access == Access::kQuery;
  if (const Oid busy = is_query ? InvalidOid : try_lock_accessories(*relation)) {
    return {kLocked, busy};
  }

  Portal portal = open_cursor(*relation, query_for(*relation, *columns), target.access);
  TableScanDesc steered = is_query ? nullptr : steer(portal, target, ring);
  // No lock of a reader keeps a partition from being attached, so this must follow the planning.
  const bool is_intact = !is_query || !would_misread(GetActiveSnapshot(), relid);
  if (is_intact && skip_rows(portal, target.rows_sent)) {
    read([&](std::size_t rows, DestReceiver* receiver) {
      const std::uint64_t sent = (is_query ? fetch_in_batches : fetch_from)(portal, rows, receiver);
      target.rows_sent += sent;
      return sent;
    });
  }
  guarded([&] {
    if (steered != nullptr) unsteer_heap_scan(steered);
    SPI_cursor_close(portal);
  });
  return is_intact ? Obstacle{} : Obstacle{kChanged, relid};
}

}  // namespace

void install_cursor_hook() { next_planner_hook = std::exchange(planner_hook, plan_as_owner); }

void with_safe_planning(const std::string& query, const std::function<void()>& action) {
  const ForgetPlanning forget;
  planning = {query.c_str()};
  action();
}

void with_fixed_printing(const std::function<void()>& action) {
  with_settings(app::kFixedPrinting, action);
}

Obstacle scan(ScanTarget& target, const std::vector<std::string>& columns,
              BufferAccessStrategy ring, const std::function<void(const FetchRows&)>& read,
              const IsNeeded& is_needed) {
  limit_catalog_caches();
  for (;;) {
    check_for_interrupts();
    std::optional<LockWatch> watch;
    if (target.access != Access::kQuery) watch.emplace(LockWatch::Response::kAskToStop);
    Obstacle obstacle;
    bool is_spared = false;
    const IsNeeded ask = [&](const RelationFacts& relation, const auto& found) {
      is_spared = is_needed && !is_needed(relation, found);
      return !is_spared;
    };
    with_passing_locks([&] { obstacle = lock_and_read(target, columns, ring, read, ask); });
    if (obstacle || is_spared || !LockWatch::must_stop() || !watch) return obstacle;
  }
}

}  // namespace spind::pg
