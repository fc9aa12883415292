// The steps that the coordinator asks of every node.
#pragma once

#include <cstdint>
#include <tuple>
#include <variant>
#include <vector>

#include "core/engine/attribute.h"
#include "core/engine/cluster/mail.h"
#include "core/engine/cluster/sieve.h"
#include "core/engine/combine/duplicates.h"
#include "core/engine/subsets.h"

namespace spind::engine {

// Attributes that were reduced together.
using BatchId = std::uint64_t;

// Merges each column of the node's shards, and posts its tokens to their owners.  Comes first.
struct MapColumnsStep {
  using Reply = Postings;

  Site owners = 0;
};

// The same for combinations, or else for subsets.
struct MapStep {
  using Reply = Postings;

  Site owners = 0;
  std::vector<Combination> combinations;
  std::vector<Split> splits;
  Nulls nulls = Nulls::kIgnore;
  // Batches that are no longer needed.
  std::vector<BatchId> finished;

  static auto members(auto& self) {
    return std::tie(self.owners, self.combinations, self.splits, self.nulls, self.finished);
  }
};

// Collects the tokens that the node owns, merges them, and keeps them as a batch.
struct ReduceStep {
  using Reply = std::vector<Profile>;

  BatchId batch = 0;
  std::uint32_t attributes = 0;
  std::vector<Postings> postings;  // by site
  std::vector<Token> placeholders;

  static auto members(auto& self) {
    return std::tie(self.batch, self.attributes, self.postings, self.placeholders);
  }
};

// Groups the tokens that the node owns into value sets, and posts each SetPage.
struct GroupStep {
  using Reply = Postings;
  struct Input {
    BatchId batch = 0;
    std::uint32_t index = 0;
    AttributeId attribute = 0;
    std::uint64_t is_dependent = 0;
  };

  std::uint32_t attributes = 0;
  std::vector<Input> inputs;
  Nulls nulls = Nulls::kIgnore;
  Duplicates duplicates = Duplicates::kAware;

  static auto members(auto& self) {
    return std::tie(self.attributes, self.inputs, self.nulls, self.duplicates);
  }
};

// Posts the node's filters.
struct FillStep {
  using Reply = Postings;

  std::vector<SieveTarget> targets;
  Nulls nulls = Nulls::kIgnore;

  static auto members(auto& self) { return std::tie(self.targets, self.nulls); }
};

// Unites all sites' filters, and counts the node's misses.
struct MissStep {
  using Reply = std::vector<std::uint64_t>;

  FillStep filled;
  std::vector<Postings> postings;  // by site
  std::vector<SieveTest> tests;

  static auto members(auto& self) { return std::tie(self.filled, self.postings, self.tests); }
};

struct DuplicatesStep {
  using Reply = DuplicatesJob::Reply;

  std::vector<Columns> combinations;

  static auto members(auto& self) { return std::tie(self.combinations); }
};

// The values of a column that has few, which a condition may name.
struct ValuesStep {
  using Reply = std::vector<Value>;

  ColumnId column = 0;
};

// The entries of a small table that may list the types of a polymorphic reference.
struct RowsStep {
  using Reply = std::vector<SpelledRow>;

  ColumnId key = 0;
  Columns texts;

  static auto members(auto& self) { return std::tie(self.key, self.texts); }
};

// A request is a byte with the place of its step in this list, and then the step.
using AnyStep = std::variant<MapColumnsStep, MapStep, ReduceStep, GroupStep, FillStep, MissStep,
                             DuplicatesStep, ValuesStep, RowsStep>;

}  // namespace spind::engine
