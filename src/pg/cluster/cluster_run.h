// The part of a run that takes place on Citus's nodes, as the coordinator drives it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/engine/cluster/coordinator.h"
#include "core/model/json.h"
#include "pg/catalog/inventory.h"
#include "pg/cluster/keeper.h"
#include "pg/cluster/protocol.h"

namespace spind::pg {

// Does nothing unless some table is sharded.  Must be closed, unless an error intervenes.
class ClusterRun : private engine::Nodes {
 public:
  // Finds the shards and checks their nodes.  The sharded tables are left with no leaves, so that
  // this server reads nothing of them.
  ClusterRun(const Request& request, Inventory& inventory);

  // Has the nodes read their shards, and stands for them as Leader::shards.  Returns the
  // rows that they read.
  std::uint64_t read(engine::Leader& leader, TempFiles& files);
  // Removes the nodes' files.
  void close();

  void add_counters(model::JsonObject& json) const;

 private:
  void plan(const Request& request, const Inventory& inventory);
  void check_versions() const;
  [[nodiscard]] std::vector<Command> call_nodes(const char* function) const;
  std::vector<engine::Bytes> ask(const std::function<engine::Bytes(engine::Site)>& request_for);

  std::vector<engine::Bytes> ask_all(const engine::Bytes& request) override;
  void post(const engine::Extent& outbox) override;
  engine::Delivery collect(engine::Site sender, const engine::Pickup& pickup) override;

  std::vector<bool> is_sharded_;
  std::vector<ReadStep> reads_;  // by node
  engine::Site owners_ = 0;
  // All but the node and the request stay the same.  The step is the next one.
  StepCall call_;
  std::optional<Scratch> scratch_;
  std::optional<Keeper> keeper_;
  std::optional<engine::Coordinator> coordinator_;

  std::uint64_t bytes_received_ = 0;
  std::vector<StepCosts> costs_;  // by node
};

}  // namespace spind::pg
