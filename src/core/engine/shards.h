// The rows of a run that lie on other servers.
//
// The leader has no chunks of a sharded table, and so finds nothing in it.  At each step that reads
// rows it works on its own chunks, and then has Leader::shards add what the others find.  This
// class adds nothing, which is right for a run on one server.  cluster/ overrides it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/engine/attribute.h"
#include "core/engine/data.h"
#include "core/engine/options.h"
#include "core/engine/subsets.h"

namespace spind::engine {

struct Level;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
class Shards {
 public:
  using Attributes = std::vector<MergedAttribute>;

  virtual ~Shards() = default;

  [[nodiscard]] virtual bool exist() const { return false; }

  // These complete the profiles.  They either leave all the tokens here, or take them all away.
  virtual void merge_columns(Attributes& merged, const std::vector<Token>& placeholders) {}
  virtual void merge_combinations(Attributes& merged, const Data& data,
                                  std::span<const Combination> combinations, bool null_is_value) {}
  virtual void merge_subsets(Attributes& merged, std::span<const Split> splits,
                             const std::vector<Token>& placeholders) {}

  // Adds the value sets of the members whose tokens were taken away.
  virtual void group(std::vector<SavedPage>& pages, std::span<const MergedAttribute> merged,
                     std::span<const Member> members, const Counting& counting) {}

  // These two only spare work.  One drops chosen candidates that are certain to fail, and the other
  // marks combinations that are certain to have duplicates.
  virtual void screen(const Level& level, std::vector<std::size_t>& chosen) {}
  virtual void find_duplicates(std::vector<bool>& has_duplicates, const Data& data,
                               std::span<const Columns> combinations) {}

  // As Subsets::values_of() and rows_of().
  virtual void spell_values(std::vector<Value>& values, const Data& data, ColumnId column) {}
  virtual void spell_rows(std::vector<SpelledRow>& rows, const Data& data, ColumnId key,
                          const Columns& texts) {}
};
#pragma GCC diagnostic pop

}  // namespace spind::engine
