#include "pg/cluster/cluster_run.h"

#include <array>
#include <map>
#include <span>
#include <utility>

#include "pg/datums.h"

extern "C" {
#include "utils/guc.h"
}

namespace spind::pg {
namespace {

// The caller's values of these apply on each node.
constexpr std::array kSentSettings{
    "spind.max_workers", "spind.work_mem",   "spind.temp_limit",          "spind.read_rate",
    "spind.lock_wait",   "spind.chunk_rows", "spind.min_parallel_values", "spind.merge_fan_in"};

// It must work where spind is missing, and whatever the role's search_path is.
constexpr const char* kVersionQuery =
    "SELECT COALESCE((SELECT pg_catalog.format('version %s', extversion)"
    " FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) 'spind'),"
    " 'no spind')";

ShardedTable describe_table(const Inventory& inventory, engine::TableId id) {
  ShardedTable described{inventory.tables[id].schema, {}, {}};
  for (const ColumnEntry& column : inventory.columns_of(id)) {
    described.columns.push_back({column.name, column.encoding.value_class, column.encoding.method});
  }
  return described;
}

}  // namespace

ClusterRun::ClusterRun(const Request& request, Inventory& inventory) {
  for (TableEntry& table : inventory.tables) {
    is_sharded_.push_back(table.is_sharded);
    if (!table.is_sharded) continue;
    table.leaves.emplace();
    for (const NestedColumn& column : std::exchange(table.nested, {})) {
      inventory.skipped.push_back(
          table.skipped(column.name, "arrays and JSON are not searched inside shards", true));
    }
  }
  plan(request, inventory);
  if (!reads_.empty()) check_versions();
}

void ClusterRun::plan(const Request& request, const Inventory& inventory) {
  std::vector<Oid> relids;
  std::map<Oid, engine::TableId> ids;
  for (engine::TableId id = 0; id < is_sharded_.size(); ++id) {
    if (!is_sharded_[id]) continue;
    relids.push_back(inventory.tables[id].id);
    ids[relids.back()] = id;
  }
  if (relids.empty()) return;

  ReadStep no_shards{
      {}, request.compare, request.options.combines_columns(), request.options.for_suggestions};
  for (engine::TableId id = 0; id < is_sharded_.size(); ++id) {
    no_shards.tables.push_back(describe_table(inventory, id));
  }
  std::vector<Address>& addresses = call_.sites.addresses;
  for (const Placement& placement : choose_placements(relids)) {
    if (addresses.empty() || addresses.back() != placement.node) {
      addresses.push_back(placement.node);
      reads_.push_back(no_shards);
      if (placement.is_data_node) ++owners_;
    }
    reads_.back().tables[ids.at(placement.relid)].shards.push_back(placement.shard);
  }
  if (reads_.empty()) return;
  if (owners_ == 0) owners_ = static_cast<engine::Site>(reads_.size());
  // The nodes call back only for the tokens of local tables.
  const bool has_local = relids.size() < is_sharded_.size();
  addresses.push_back(has_local ? own_address() : Address{});
  costs_.resize(reads_.size());
}

void ClusterRun::check_versions() const {
  const std::string own = "version " SPIND_VERSION;
  std::vector<Command> commands = call_nodes("");
  for (Command& command : commands) command.sql = kVersionQuery;
  const std::vector<std::string> versions = run_commands(commands);
  for (std::size_t node = 0; node < versions.size(); ++node) {
    if (versions[node] == own) continue;
    const Address& address = commands[node].server;
    SPIND_ERROR(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("node %s:%d has %s, but the coordinator has %s", address.host.c_str(),
                       address.port, versions[node].c_str(), own.c_str()),
                errhint("Install the same version of spind on every node, and create or update "
                        "the extension there."));
  }
}

std::vector<Command> ClusterRun::call_nodes(const char* function) const {
  std::vector<Command> commands;
  for (engine::Site node = 0; node < reads_.size(); ++node) {
    commands.push_back(call_.sites.call(node, function));
  }
  return commands;
}

std::uint64_t ClusterRun::read(engine::Leader& leader, TempFiles& files) {
  if (reads_.empty()) return 0;
  call_.seed = leader.tuning.seed;
  // Tickets show in pg_locks, and must not give the seed away.
  if (!pg_strong_random(&call_.sites.run, sizeof call_.sites.run)) {
    SPIND_ERROR(errmsg("could not generate a random number"));
  }
  for (const char* name : kSentSettings) {
    call_.settings.push_back({name, guarded([&] { return GetConfigOption(name, false, false); })});
  }
  scratch_.emplace(call_.sites.ticket(static_cast<engine::Site>(reads_.size())), files);
  // Other sessions may collect from these files, but take no step on them.
  scratch_->begin_step(0);
  keeper_.emplace(call_nodes("node_hold"));

  std::uint64_t rows = 0;
  for (const engine::Bytes& reply :
       ask([&](engine::Site node) { return engine::packed(reads_[node]); })) {
    rows += engine::unpacked<std::uint64_t>(reply);
  }
  coordinator_.emplace(leader, static_cast<engine::Nodes&>(*this), owners_, is_sharded_);
  return rows;
}

void ClusterRun::close() {
  if (!keeper_ || !scratch_) return;
  coordinator_.reset();
  run_commands(call_nodes("node_release"));
  keeper_->join();
  scratch_->close();
}

void ClusterRun::add_counters(model::JsonObject& json) const {
  if (reads_.empty()) return;
  StepCosts all;
  for (const StepCosts& node : costs_) {
    all.bytes_received += node.bytes_received;
    all.temp_bytes = std::max(all.temp_bytes, node.temp_bytes);
    all.workers = std::max(all.workers, node.workers);
  }
  json.add("nodes", reads_.size())
      .add("node_steps", call_.step)
      .add("node_workers", all.workers)
      .add("node_temp_bytes", all.temp_bytes)
      .add("shuffled_bytes", all.bytes_received)
      .add("coordinator_bytes", bytes_received_);
}

std::vector<engine::Bytes> ClusterRun::ask(
    const std::function<engine::Bytes(engine::Site)>& request_for) {
  std::vector<Command> commands;
  for (call_.self = 0; call_.self < reads_.size(); ++call_.self) {
    call_.request = request_for(call_.self);
    engine::Bytes message = engine::packed(kProtocol);
    engine::pack(call_, message);
    commands.push_back(call_.sites.call(call_.self, "node_step", message));
  }
  std::vector<engine::Bytes> replies;
  for (const std::string& text : run_commands(commands)) {
    bytes_received_ += text.size();
    auto answer = engine::unpacked<StepAnswer>(from_base64(text));
    StepCosts& costs = costs_[replies.size()];
    costs = {costs.bytes_received + answer.costs.bytes_received, answer.costs.temp_bytes,
             std::max(costs.workers, answer.costs.workers)};
    replies.push_back(std::move(answer.reply));
  }
  ++call_.step;
  return replies;
}

std::vector<engine::Bytes> ClusterRun::ask_all(const engine::Bytes& request) {
  return ask([&](engine::Site) { return request; });
}

// The coordinator posts once the nodes have, so its outbox belongs to the step that they just took.
void ClusterRun::post(const engine::Extent& outbox) {
  scratch_.value().post(call_.step - 1, outbox);
}

engine::Delivery ClusterRun::collect(engine::Site sender, const engine::Pickup& pickup) {
  return call_.sites.fetch(sender, call_.step - 1, pickup, bytes_received_);
}

}  // namespace spind::pg
