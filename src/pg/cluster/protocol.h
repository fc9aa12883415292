// The messages to and from spind_node_step.  The first step reads the shards; the others are the
// engine's.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "core/engine/model.h"
#include "pg/catalog/types.h"
#include "pg/cluster/remote.h"

namespace spind::pg {

// Raise this with any change to a message, or to the token that a value gets.
inline constexpr std::uint64_t kProtocolVersion = 2;
// Opens every call.  Messages are in native byte order, so that is checked by it too.
inline constexpr std::uint64_t kProtocol = kProtocolVersion * 1000 + PG_VERSION_NUM / 10000;

struct SettingValue {
  std::string name;
  std::string value;

  static auto members(auto& self) { return std::tie(self.name, self.value); }
};

struct StepCall {
  Sites sites;
  engine::Site self = 0;
  std::uint64_t step = 0;
  std::uint64_t seed = 0;
  std::vector<SettingValue> settings;
  engine::Bytes request;

  static auto members(auto& self) {
    return std::tie(self.sites, self.self, self.step, self.seed, self.settings, self.request);
  }
};

// What a step took on one node.
struct StepCosts {
  std::uint64_t bytes_received = 0;
  std::uint64_t temp_bytes = 0;
  std::uint64_t workers = 0;
};

struct StepAnswer {
  StepCosts costs;
  engine::Bytes reply;

  static auto members(auto& self) { return std::tie(self.costs, self.reply); }
};

struct ShardColumn {
  std::string name;
  // Types have other OIDs on each server, so the coordinator numbers the classes.
  engine::ClassId value_class = engine::kTextClass;
  Method method = Method::kPrinted;

  static auto members(auto& self) { return std::tie(self.name, self.value_class, self.method); }
};

struct ShardedTable {
  std::string schema;
  // Those that this node is to read, perhaps none.
  std::vector<std::string> shards;
  std::vector<ShardColumn> columns;

  static auto members(auto& self) { return std::tie(self.schema, self.shards, self.columns); }
};

// Its reply is the number of rows read.
struct ReadStep {
  std::vector<ShardedTable> tables;  // by TableId
  Compare compare = Compare::kValue;
  std::uint8_t combines_columns = 0;
  std::uint8_t for_suggestions = 0;

  static auto members(auto& self) {
    return std::tie(self.tables, self.compare, self.combines_columns, self.for_suggestions);
  }
};

}  // namespace spind::pg
