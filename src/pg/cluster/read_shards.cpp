#include "pg/cluster/read_shards.h"

#include <map>
#include <span>
#include <utility>

#include "pg/datums.h"
#include "pg/read/read_tables.h"

extern "C" {
#include "catalog/namespace.h"
#include "utils/lsyscache.h"
}

namespace spind::pg {
namespace {

[[noreturn]] void fail_to_read(const std::string& what, const std::string& reason) {
  SPIND_ERROR(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("cannot read %s: %s", what.c_str(), reason.c_str()));
}

std::string name_of(Oid relid) {
  const std::optional<RelationFacts> relation = describe_relation(relid);
  return relation ? quoted(relation->schema, relation->name) : std::to_string(relid);
}

Oid look_up(const std::string& schema, const std::string& shard) {
  const Oid relid = guarded(
      [&] { return get_relname_relid(shard.c_str(), get_namespace_oid(schema.c_str(), true)); });
  if (!OidIsValid(relid)) {
    fail_to_read("shard " + quoted(schema, shard), "it does not exist, and may just have moved");
  }
  return relid;
}

// Makes one table of each table's shards, as if they were its partitions.
class Joiner {
 public:
  explicit Joiner(const Inventory& shards) : shards_(shards) {
    for (engine::TableId id = 0; id < shards.tables.size(); ++id) ids_[shards.tables[id].id] = id;
    joined_.snapshot = shards.snapshot;
    joined_.patience = shards.patience;
  }

  void add(const ShardedTable& wanted, std::span<const Oid> relids) {
    const auto first = static_cast<engine::ColumnId>(joined_.columns.size());
    std::vector<Leaf> leaves;
    for (const Oid relid : relids) {
      const auto id = ids_.find(relid);
      if (id == ids_.end()) fail_for(relid, std::nullopt);
      const std::optional<std::vector<Leaf>>& own = shards_.tables[id->second].leaves;
      if (!own) fail_for(relid, std::nullopt);
      leaves.insert(leaves.end(), own->begin(), own->end());
      for (std::size_t i = 0; i < wanted.columns.size(); ++i) {
        const ColumnEntry column = column_of(id->second, wanted.columns[i]);
        if (first + i == joined_.columns.size()) joined_.columns.push_back(column);
        if (column.encoding != joined_.columns[first + i].encoding) fail_for(relid, column.name);
      }
    }
    engine::Table& table = joined_.schema.tables.emplace_back();
    table.first_column = first;
    table.column_count = static_cast<std::uint32_t>(joined_.columns.size()) - first;
    joined_.schema.columns.resize(joined_.columns.size(),
                                  {static_cast<engine::TableId>(joined_.tables.size())});
    if (table.column_count == 0) leaves.clear();
    joined_.tables.emplace_back().leaves = std::move(leaves);
  }

  Inventory& joined() { return joined_; }

 private:
  [[nodiscard]] ColumnEntry column_of(engine::TableId shard, const ShardColumn& wanted) const {
    for (const ColumnEntry& column : shards_.columns_of(shard)) {
      if (column.name != wanted.name || column.encoding.method != wanted.method) continue;
      ColumnEntry found = column;
      found.encoding.value_class = wanted.value_class;
      return found;
    }
    fail_for(shards_.tables[shard].id, wanted.name);
  }

  [[noreturn]] void fail_for(Oid relid, const std::optional<std::string>& column) const {
    std::string reason = "it differs from its table on the coordinator";
    for (const Skipped& skipped : shards_.skipped) {
      if (skipped.relid == relid && (!column || skipped.column == column)) reason = skipped.reason;
    }
    fail_to_read((column ? "column " + quoted(*column) + " of shard " : "shard ") + name_of(relid),
                 reason);
  }

  const Inventory& shards_;
  std::map<Oid, engine::TableId> ids_;
  Inventory joined_;
};

app::Harvests read_once(engine::Leader& leader, const ReadStep& step) {
  std::vector<Oid> relids;
  for (const ShardedTable& table : step.tables) {
    for (const std::string& shard : table.shards) relids.push_back(look_up(table.schema, shard));
  }
  Request request;
  request.tables = relids;
  request.compare = step.compare;
  const Inventory shards = take_inventory(request);

  Joiner joiner(shards);
  std::span<const Oid> rest(relids);
  for (const ShardedTable& table : step.tables) {
    joiner.add(table, rest.first(table.shards.size()));
    rest = rest.subspan(table.shards.size());
  }
  engine::Options options;
  options.max_arity = step.combines_columns != 0 ? engine::kAnyArity : 1;
  options.for_suggestions = step.for_suggestions != 0;
  leader.enter(engine::Phase::kRead);
  app::Harvests read = read_tables(leader, joiner.joined(), options);
  if (std::ranges::any_of(read, [](const app::Harvest& each) { return bool{each.obstacle}; })) {
    return read;
  }
  // A node cannot skip a column that the other nodes read.
  skip_unread(leader.process, joiner.joined(), read);
  for (const Skipped& skipped : joiner.joined().skipped) {
    fail_to_read("column " + quoted(skipped.column.value()) + " of a shard", skipped.reason);
  }
  return read;
}

}  // namespace

// A node cannot skip a table that the other nodes read.  But it has a snapshot of its own, and so
// can start again when a shard has been rewritten.
std::vector<engine::Chunks> read_shards(engine::Leader& leader, const ReadStep& step) {
  constexpr int kMostAttempts = 4;
  for (int attempt = 1;; ++attempt) {
    const engine::FileId first_file = leader.process.next_id();
    std::vector<engine::Chunks> chunks;
    for (app::Harvest& table : read_once(leader, step)) {
      const Obstacle& obstacle = table.obstacle;
      if (!obstacle) {
        chunks.push_back(std::move(table.chunks));
      } else if (obstacle.kind != Obstacle::Kind::kChanged || attempt == kMostAttempts) {
        fail_to_read("shard " + name_of(obstacle.relid), obstacle.reason());
      }
    }
    if (chunks.size() == step.tables.size()) return chunks;
    leader.process.remove(first_file, leader.process.next_id());
  }
}

}  // namespace spind::pg
