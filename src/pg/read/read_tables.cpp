#include "pg/read/read_tables.h"

#include <utility>

#include "pg/catalog/relations.h"
#include "pg/read/read_job.h"
#include "pg/session.h"
#include "pg/settings.h"

extern "C" {
#include "access/relation.h"
#include "access/xact.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace spind::pg {
namespace {

// Rough costs, in values, that decide whether workers are worth starting.
constexpr std::uint64_t kValuesPerBlock = 512;
constexpr std::uint64_t kValuesPerCursor = 2048;
// A task ends its last chunk early, so it should hold several.
constexpr std::uint64_t kLeastTaskBlocks = 2048;
constexpr std::uint64_t kMostTaskBlocks = 32768;
constexpr std::uint64_t kTasksPerProcess = 16;
constexpr std::uint64_t kThrottledTasksPerSecond = 10;

struct Store {
  Oid relid;
  BlockNumber blocks;
  bool is_heap;
};

Store measure_store(Oid relid) {
  return guarded([&] {
    Relation relation = relation_open(relid, NoLock);
    const Store store{relid, RelationGetNumberOfBlocks(relation),
                      relation->rd_tableam == GetHeapamTableAmRoutine()};
    relation_close(relation, NoLock);
    return store;
  });
}

// A view's functions, and the domain checks of a foreign table, run as whoever selects.  So that is
// the owner, where the caller can only lose rights by it.  For a foreign table this also picks the
// user mapping, and only a superuser gives up their own.
Oid reader_of(const RelationFacts& relation) {
  const bool as_owner = guarded([&] {
    return relation.kind == RELKIND_VIEW
               ? has_privs_of_role(GetUserId(), relation.owner) && may_become(relation.owner)
               : superuser();
  });
  return as_owner ? relation.owner : GetUserId();
}

class Reader {
 public:
  Reader(engine::Leader& leader, const Inventory& inventory, const engine::Options& options)
      : leader_(leader),
        inventory_(inventory),
        options_(options),
        chunks_(inventory.tables.size()),
        shreds_(inventory.tables.size()) {}

  ReadTables read_all() && {
    std::vector<Planned> shared;
    std::vector<Planned> own;
    plan_stored_tables(shared, own);
    with_sequential_scans([&] {
      run(shared, leader_.tuning.processes);
      // Workers cannot see temporary tables.
      run(own, 1);
    });
    for (engine::TableId id = 0; id < inventory_.tables.size(); ++id) {
      if (!inventory_.tables[id].stores) read_by_query(id);
    }
    return {std::move(chunks_), std::move(shreds_)};
  }

 private:
  struct Planned {
    engine::TableId table;
    std::vector<ScanTarget> targets;
    std::uint64_t blocks = 0;
  };

  [[nodiscard]] std::uint64_t blocks_per_task(std::uint64_t total) const {
    const engine::Tuning& tuning = leader_.tuning;
    const std::uint64_t least = tuning.min_parallel_values == 0 ? 1 : kLeastTaskBlocks;
    std::uint64_t blocks =
        std::clamp(total / (kTasksPerProcess * tuning.processes), least, kMostTaskBlocks);
    if (const std::uint64_t rate = read_bytes_per_second(); rate > 0) {
      blocks = std::clamp<std::uint64_t>(rate / BLCKSZ / kThrottledTasksPerSecond, 1, blocks);
    }
    return blocks;
  }

  // Splits large heaps, and gathers small partitions.
  void plan_stored_tables(std::vector<Planned>& shared, std::vector<Planned>& own) const {
    std::vector<std::vector<Store>> stores(inventory_.tables.size());
    std::uint64_t total = 0;
    for (engine::TableId id = 0; id < stores.size(); ++id) {
      for (const Oid relid : inventory_.tables[id].stores.value_or(std::vector<Oid>{})) {
        total += stores[id].emplace_back(measure_store(relid)).blocks;
      }
    }
    const std::uint64_t most = blocks_per_task(total);

    for (engine::TableId id = 0; id < stores.size(); ++id) {
      const TableEntry& table = inventory_.tables[id];
      std::vector<Planned>& tasks = table.is_temporary ? own : shared;
      for (const Store& store : stores[id]) {
        const Access access = store.relid == table.relid ? Access::kTable : Access::kPartition;
        const std::uint64_t parts =
            store.is_heap ? std::max<std::uint64_t>(1, store.blocks / most) : 1;
        for (std::uint64_t part = 0; part < parts; ++part) {
          const BlockRange blocks{static_cast<BlockNumber>(part * store.blocks / parts),
                                  static_cast<BlockNumber>((part + 1) * store.blocks / parts)};
          if (tasks.empty() || tasks.back().table != id || tasks.back().blocks >= most) {
            tasks.push_back({id, {}});
          }
          tasks.back().targets.push_back({store.relid, access, parts > 1 ? blocks : BlockRange{}});
          tasks.back().blocks += blocks.end - blocks.first;
        }
      }
    }
    // The small ones come last, to even out the processes' finishing times.
    std::stable_sort(shared.begin(), shared.end(),
                     [](const Planned& a, const Planned& b) { return a.blocks > b.blocks; });
  }

  // The leader reads these alone: a worker would get its own snapshot on a foreign server.
  void read_by_query(engine::TableId id) {
    const Oid relid = inventory_.tables[id].relid;
    as_restricted_reader(relid, [&] { run({{id, {{relid, Access::kQuery, {}}}}}, 1); });
  }

  void run(const std::vector<Planned>& planned, unsigned processes) {
    if (planned.empty()) return;
    engine::Job<ReadJob> job(leader_, {options_.needs_rows(), options_.for_suggestions,
                                       read_bytes_per_second() / processes});
    for (const Planned& part : planned) {
      ReadJob::Task task{part.targets, {}, {}, part.blocks};
      const engine::Table& table = inventory_.schema.tables[part.table];
      for (const ColumnEntry& column :
           std::span(inventory_.columns).subspan(table.first_column, table.column_count)) {
        task.columns.push_back(column.name);
        task.encodings.push_back(column.encoding);
      }
      for (const NestedColumn& column : inventory_.tables[part.table].nested) {
        task.columns.push_back(column.name);
        task.nested.push_back(column.encoding);
      }
      job.add(task, part.blocks * kValuesPerBlock + part.targets.size() * kValuesPerCursor);
    }
    job.run(processes);
    for (std::size_t task = 0; task < planned.size(); ++task) {
      const ReadJob::Reply read = job.reply(task);
      engine::Chunks& chunks = chunks_[planned[task].table];
      chunks.insert(chunks.end(), read.chunks.begin(), read.chunks.end());
      std::vector<nested::Shreds>& shreds = shreds_[planned[task].table];
      shreds.resize(read.shreds.size());
      for (std::size_t i = 0; i < shreds.size(); ++i) {
        shreds[i].insert(shreds[i].end(), read.shreds[i].begin(), read.shreds[i].end());
      }
    }
  }

  engine::Leader& leader_;
  const Inventory& inventory_;
  const engine::Options& options_;
  std::vector<engine::Chunks> chunks_;
  std::vector<std::vector<nested::Shreds>> shreds_;
};

}  // namespace

void with_sequential_scans(const std::function<void()>& action) {
  with_settings({{"enable_seqscan", "on"},
                 {"enable_indexscan", "off"},
                 {"enable_indexonlyscan", "off"},
                 {"enable_bitmapscan", "off"}},
                action);
}

void as_restricted_reader(Oid relid, const std::function<void()>& action) {
  const RelationFacts relation = describe_relation(relid).value();
  // From PostgreSQL 16 on, transaction_read_only cannot be set for just a while.  An abort
  // restores the variable.
  const bool was_read_only = std::exchange(XactReadOnly, true);
  with_settings({}, [&] { as_role(reader_of(relation), action); });
  XactReadOnly = was_read_only;
}

void under_scan_settings(Snapshot snapshot, const std::function<void()>& action) {
  guarded([&] { PushCopiedSnapshot(snapshot); });
  with_settings(
      {
          kSafeSearchPath,
          // How values print.
          {"DateStyle", "ISO, MDY"},
          {"IntervalStyle", "postgres"},
          {"TimeZone", "UTC"},
          {"extra_float_digits", "1"},
          {"bytea_output", "hex"},
          {"lc_monetary", "C"},
          {"lc_numeric", "C"},
          {"lc_time", "C"},
          {"quote_all_identifiers", "off"},
          // An error is better than hidden rows, should a policy appear.
          {"row_security", "off"},
          {"constraint_exclusion", "off"},
          {"jit", "off"},
      },
      action);
  guarded([&] {
    PopActiveSnapshot();
    UnregisterSnapshot(snapshot);
  });
}

ReadTables read_tables(engine::Leader& leader, const Inventory& inventory,
                       const engine::Options& options) {
  ReadTables tables;
  under_scan_settings(inventory.snapshot,
                      [&] { tables = Reader(leader, inventory, options).read_all(); });
  return tables;
}

}  // namespace spind::pg
