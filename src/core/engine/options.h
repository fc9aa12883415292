// What a run looks for, and with which means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/engine/token.h"

namespace spind::engine {

enum class Search : std::uint8_t { kAuto, kAll, kKeys };
enum class Nulls : std::uint8_t { kIgnore, kSubset, kConstant, kUnique };
enum class Duplicates : std::uint8_t { kAware, kUnaware };

inline constexpr unsigned kAnyArity = std::numeric_limits<unsigned>::max();

// How rows count towards coverage.
struct Counting {
  double threshold = 1;
  Nulls nulls = Nulls::kIgnore;
  Duplicates duplicates = Duplicates::kAware;
};

// Budgets count work, never seconds, so that equal data give equal results.
struct Budgets {
  // N-ary candidates that `auto` spends on full levels.
  std::uint64_t candidates = 100'000;
  // Unary results past which `auto` keeps only each column's likeliest parents.
  std::uint64_t unary_results = 1'000'000;
  // Unary results and n-ary candidates past which `all` and `keys` fail.
  std::uint64_t candidate_limit = 2'000'000;
};

// Everything that decides the results.
struct Options {
  Counting counting;
  Search search = Search::kAuto;
  unsigned max_arity = kAnyArity;
  bool include_empty = false;
  // Whether to gather the Findings that suggestions need.
  bool for_suggestions = false;
  // At most kMaxPlaceholders.
  std::vector<Token> placeholders;
  Budgets budgets;

  // Whether the run may combine columns.
  [[nodiscard]] bool combines_columns() const { return max_arity > 1 || search == Search::kKeys; }
  // Whether chunks must keep their rows, for combinations or for subsets.
  [[nodiscard]] bool needs_rows() const { return combines_columns() || for_suggestions; }
};

inline constexpr std::uint32_t kMaxChunkRows = 65536;

// Everything that decides only speed and space.
struct Tuning {
  std::uint64_t seed = 0;
  // Bytes for each process.
  std::size_t memory = std::size_t{64} << 20;
  unsigned processes = 1;
  // The values that a job must have for each process that takes part in it.
  std::uint64_t min_parallel_values = 0;
  std::uint32_t chunk_rows = kMaxChunkRows;
  std::uint32_t fan_in = 1024;
  // Records in a block of a run, and the fewest worth a token range of their own.
  std::uint32_t block_records = 1024;
  std::uint32_t range_records = 65536;
  bool early_stop = true;
  // Chunks then get digests, and some files may be an earlier run's.
  bool has_cache = false;
};

}  // namespace spind::engine
