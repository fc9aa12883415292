// The first level of the search.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/engine/data.h"
#include "core/engine/lattice/keys.h"
#include "core/engine/lattice/lattice.h"
#include "core/engine/validate/validator.h"

namespace spind::engine {

// Given the keys of all tables, returns a function that names a few likely parents of a column.
using ParentHints =
    std::function<std::function<Columns(ColumnId)>(const std::vector<std::vector<Columns>>&)>;

struct UnaryOutcome {
  std::vector<UnaryResult> results;
  // Pairs into a key that hold only once their placeholders are left out.
  std::vector<UnaryResult> excused;
};

// The rows of `dep` that hold a placeholder which `ref` lacks.
std::uint64_t placeholder_misses(const Profile& dep, const Profile& ref);

class UnarySearch {
 public:
  // Reads the columns.  With Search::kKeys, the keys must be complete.
  UnarySearch(Leader& leader, const Data& data, std::span<const MergedAttribute> merged,
              const Keys& keys, const Options& options);

  // The pairs of columns that can be compared.
  [[nodiscard]] std::uint64_t candidates() const;

  // Returns nothing if there are more results than `most`, without having listed them all.
  std::optional<UnaryOutcome> find_all(std::uint64_t most, const ParentHints& hints);

  // Finds for each column its few likeliest parents among the parts of keys.
  UnaryOutcome find_likeliest(const ParentHints& hints);

  // Adds each column that has no value, as within all others or else within `parents_of` it.
  // Adds nothing and returns false if that would make more results than `most`.
  bool add_empty_columns(std::vector<UnaryResult>& results, std::uint64_t most,
                         const std::function<Columns(ColumnId)>& parents_of = nullptr) const;

 private:
  [[nodiscard]] Memo::Key key_of_value_sets() const;
  [[nodiscard]] std::vector<Referenced> describe_columns() const;
  [[nodiscard]] std::vector<Dependent> find_dependents() const;
  [[nodiscard]] bool is_eligible(ColumnId column) const;
  [[nodiscard]] bool is_candidate(ColumnId dep, ColumnId ref) const;
  [[nodiscard]] UnaryOutcome outcome_of(std::span<const Match> matches) const;

  Process& process_;
  const Data& data_;
  const Keys& keys_;
  const Options& options_;
  std::vector<Dependent> dependents_;
  Validator validator_;
};

}  // namespace spind::engine
