#include "pg/read/read_tables.h"

#include <utility>

#include "core/app/scan/sharing.h"
#include "pg/catalog/relations.h"
#include "pg/read/read_job.h"
#include "pg/session.h"
#include "pg/settings.h"

extern "C" {
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "utils/snapmgr.h"
}

namespace spind::pg {
namespace {

// An error is better than hidden rows, should a policy appear on a table.
constexpr Setting kNoHiddenRows{"row_security", "off"};
constexpr Setting kNoExclusion{"constraint_exclusion", "off"};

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
  Reader(engine::Leader& leader, Inventory& inventory, const engine::Options& options, Cache* cache)
      : leader_(leader),
        inventory_(inventory),
        options_(options),
        cache_(cache),
        harvests_(inventory.tables.size()) {}

  app::Harvests read_all(Shards shards) && {
    std::vector<Planned> shared;
    std::vector<Planned> own;
    plan_stored_tables(shared, own);
    with_sequential_scans([&] {
      run_to_end(std::move(shared), leader_.tuning.processes);
      // Workers cannot see temporary tables.
      run_to_end(std::move(own), 1);
    });
    for (engine::TableId id = 0; id < harvests_.size(); ++id) {
      const TableEntry& table = inventory_.tables[id];
      if (!table.leaves && !(table.is_sharded && shards == Shards::kLeaveToNodes))
        read_by_query(id);
      // A table that is gone has no shards, and would pass for empty.
      if (table.is_sharded && !describe_relation(table.id)) {
        harvests_[id].obstacle = {Obstacle::Kind::kChanged, table.id};
      }
    }
    return std::move(harvests_);
  }

 private:
  struct Planned {
    engine::TableId table;
    std::vector<ScanTarget> targets;
    std::uint64_t blocks = 0;
    // Why it has been put off.
    Obstacle obstacle{};
  };

  // Splits large heaps, and gathers small partitions.
  void plan_stored_tables(std::vector<Planned>& shared, std::vector<Planned>& own) const {
    const std::uint64_t most = app::blocks_per_task(app::blocks_in(inventory_), leader_.tuning,
                                                    settings().blocks_per_second(BLCKSZ));
    for (engine::TableId id = 0; id < inventory_.tables.size(); ++id) {
      const TableEntry& table = inventory_.tables[id];
      std::vector<Planned>& tasks = table.is_temporary ? own : shared;
      for (const ScanTarget& part :
           parts_of(table, cache_ != nullptr ? app::kMostBlocksPerLock : most)) {
        if (tasks.empty() || tasks.back().table != id || tasks.back().blocks >= most) {
          tasks.push_back({id, {}});
        }
        tasks.back().targets.push_back(part);
        tasks.back().blocks += blocks_in({&part, 1});
      }
    }
    // The small ones come last, to even out the processes' finishing times.
    std::stable_sort(shared.begin(), shared.end(),
                     [](const Planned& a, const Planned& b) { return a.blocks > b.blocks; });
  }

  // Waits for locked tables only when there is nothing else to read.
  void run_to_end(std::vector<Planned> planned, unsigned processes) {
    while (!planned.empty()) {
      planned = run(planned, processes);
      std::vector<Oid> busy(planned.size());
      std::ranges::transform(planned, busy.begin(),
                             [](const Planned& rest) { return rest.obstacle.relid; });
      if (busy.empty() || inventory_.patience.wait_for_any(busy)) continue;
      for (const Planned& rest : std::exchange(planned, {}))
        harvests_[rest.table].obstacle = rest.obstacle;
    }
  }

  // The leader reads these alone: a worker would get its own snapshot on a foreign server.
  void read_by_query(engine::TableId id) {
    const Oid relid = inventory_.tables[id].id;
    ResourceOwner file_owner = CurrentResourceOwner;
    const engine::FileId first_file = leader_.process.next_id();
    harvests_[id].obstacle = as_restricted_reader(relid, inventory_.patience, [&] {
      harvests_[id] = {};
      owned_by(file_owner, [&] {
        leader_.process.remove(first_file, leader_.process.next_id());
        run_to_end({{id, {{relid, Access::kQuery}}}}, 1);
      });
      return harvests_[id].obstacle;
    });
  }

  // Returns what is left of the tasks that met a lock.
  std::vector<Planned> run(const std::vector<Planned>& planned, unsigned processes) {
    ReadJob::Shared shared{options_.needs_rows(), options_.for_suggestions,
                           settings().read_bytes_per_second() / processes};
    // A later run or check may have other options.
    if (cache_ != nullptr)
      shared = {true, true, shared.bytes_per_second, cache_->earlier_mark(), cache_->is_wanted()};
    engine::Job<ReadJob> job(leader_, shared);
    for (const Planned& part : planned) {
      job.add(task_for(part), app::cost_of_reading(part.blocks, part.targets.size()));
    }
    job.run(processes);

    std::vector<Planned> rests;
    for (std::size_t task = 0; task < planned.size(); ++task) {
      const engine::TableId id = planned[task].table;
      ReadJob::Reply read = job.reply(task);
      harvests_[id].add(read.harvest);
      for (ReadJob::Spared& spared : read.spared) {
        cache_->reuse(id, piece_of(id, planned[task].targets[spared.target]),
                      std::move(spared.positions));
      }
      for (Piece& piece : read.pieces) {
        piece.id.table = inventory_.tables[id].id;
        cache_->add(std::move(piece));
      }
      const Obstacle obstacle = read.harvest.obstacle;
      if (obstacle.kind == Obstacle::Kind::kLocked) {
        rests.push_back({id, read.unread, blocks_in(read.unread), obstacle});
      } else if (obstacle) {
        harvests_[id].obstacle = obstacle;
      }
    }
    std::erase_if(rests, [&](const Planned& rest) { return bool{harvests_[rest.table].obstacle}; });
    return rests;
  }

  [[nodiscard]] ReadJob::Task task_for(const Planned& part) const {
    ReadJob::Task task{part.targets, {}, {}};
    for (const ColumnEntry& column : inventory_.columns_of(part.table)) {
      task.columns.push_back(column.name);
      task.encodings.push_back(column.encoding);
    }
    for (const NestedColumn& column : inventory_.tables[part.table].nested) {
      task.columns.push_back(column.name);
      task.nested.push_back(column.encoding);
    }
    if (cache_ == nullptr || !task.nested.empty()) return task;
    task.meanings = cache_->meanings_of(inventory_.columns_of(part.table));
    for (const ScanTarget& target : part.targets) {
      task.cached.push_back(cache_->columns_of(piece_of(part.table, target)));
    }
    return task;
  }

  [[nodiscard]] PieceId piece_of(engine::TableId table, const ScanTarget& target) const {
    return {inventory_.tables[table].id, target.relid, target.blocks.first, target.blocks.end};
  }

  engine::Leader& leader_;
  Inventory& inventory_;
  const engine::Options& options_;
  Cache* cache_;
  app::Harvests harvests_;
};

}  // namespace

std::vector<ScanTarget> parts_of(const TableEntry& table, std::uint64_t most_blocks) {
  std::vector<ScanTarget> targets;
  if (!table.leaves) return targets;
  const std::uint64_t most = std::min(most_blocks, app::kMostBlocksPerLock);
  for (const Leaf& leaf : *table.leaves) {
    const Access access = leaf.relid == table.id ? Access::kTable : Access::kPartition;
    // The bounds stay where they are as the table grows, which a cache needs.
    const std::uint64_t step = leaf.is_divisible ? most : MaxBlockNumber;
    for (std::uint64_t first = 0; first == 0 || first < leaf.blocks; first += step) {
      targets.push_back(
          {.relid = leaf.relid,
           .access = access,
           .is_whole = leaf.blocks <= step,
           .blocks = {static_cast<BlockNumber>(first),
                      static_cast<BlockNumber>(std::min<std::uint64_t>(first + step, leaf.blocks))},
           .is_cacheable = leaf.is_cacheable});
    }
  }
  return targets;
}

void with_sequential_scans(const std::function<void()>& action) {
  with_settings({kNoHiddenRows,
                 kNoExclusion,
                 {"enable_seqscan", "on"},
                 {"enable_indexscan", "off"},
                 {"enable_indexonlyscan", "off"},
                 {"enable_bitmapscan", "off"},
                 // A scan that gave way must begin where it began before.
                 {"synchronize_seqscans", "off"}},
                [&] { with_fixed_printing(action); });
}

Obstacle as_restricted_reader(Oid relid, Patience& patience,
                              const std::function<Obstacle()>& action) {
  Obstacle obstacle;
  const auto read = [&] {
    obstacle = {Obstacle::Kind::kChanged, relid};
    const std::optional<RelationFacts> relation = describe_relation(relid);
    if (!relation) return;
    // From PostgreSQL 16 on, transaction_read_only cannot be set for just a while.  The rollback
    // restores the variable, and any setting that the owner's code changes.
    XactReadOnly = true;
    const auto select = [&] { as_role(reader_of(*relation), [&] { obstacle = action(); }); };
    if (relation->kind == RELKIND_VIEW) return select();
    with_settings({kNoHiddenRows, kNoExclusion}, select);
  };
  return while_locked({&relid, 1}, patience, read) == LockOutcome::kDone
             ? obstacle
             : Obstacle{Obstacle::Kind::kLocked, relid};
}

void under_scan_settings(Snapshot snapshot, const std::function<void()>& action) {
  guarded([&] { PushCopiedSnapshot(snapshot); });
  with_settings({{"jit", "off"}}, action);
  guarded([&] {
    PopActiveSnapshot();
    UnregisterSnapshot(snapshot);
  });
}

app::Harvests read_tables(engine::Leader& leader, Inventory& inventory,
                          const engine::Options& options, Shards shards, Cache* cache) {
  app::Harvests tables;
  under_scan_settings(inventory.snapshot,
                      [&] { tables = Reader(leader, inventory, options, cache).read_all(shards); });
  return tables;
}

}  // namespace spind::pg
