// What the search asks of other servers, when some of its tables lie in shards there.
//
// The leader has no chunks of those tables.  It does each step for its own tables as usual, and
// then has the cluster add the shards' part.  docs/distributed.md describes the method.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/combine/combinations.h"
#include "engine/combine/sort.h"
#include "engine/combine/uniqueness.h"
#include "engine/sort/merge.h"
#include "engine/subsets.h"
#include "engine/validate/validator.h"

namespace spind::engine {

class Cluster {
 public:
  virtual ~Cluster() = default;

  // These take the attributes as merged from the leader's own chunks, and return them whole.
  virtual std::vector<MergedAttribute> merge_columns(std::vector<MergedAttribute> own,
                                                     const std::vector<Key>& placeholders) = 0;
  virtual std::vector<MergedAttribute> merge_combinations(std::vector<MergedAttribute> own,
                                                          const Data& data,
                                                          std::span<const Combination> combinations,
                                                          const TupleRules& rules) = 0;
  virtual std::vector<MergedAttribute> merge_subsets(std::span<const MergedAttribute> own,
                                                     std::span<const Split> splits,
                                                     const std::vector<Key>& placeholders) = 0;

  // As those of Subsets.
  virtual std::vector<Value> values_of(const Data& data, ColumnId column) = 0;
  virtual std::vector<SpelledRow> rows_of(const Data& data, ColumnId key, const Columns& texts) = 0;

  // The value sets of the members, over all keys.
  virtual std::vector<SavedPage> group(std::span<const MergedAttribute> merged,
                                       std::span<const Member> members,
                                       const Counting& counting) = 0;

  // As engine::screen.
  virtual void screen(const Level& level, std::vector<std::size_t>& chosen) = 0;

  // Decides those of the undecided combinations that have duplicates within one node.
  virtual void search_duplicates(const Data& data, std::span<const Columns> combinations,
                                 std::span<DuplicatesJob::Outcome> outcomes) = 0;
};

}  // namespace spind::engine
