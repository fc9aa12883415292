#include "core/engine/combine/value_filter.h"

#include <algorithm>
#include <set>

#include "core/engine/combine/bloom_filter.h"
#include "core/engine/coverage.h"
#include "core/engine/hash.h"

namespace spind::engine {
namespace {

// The filter pays where it has so many times fewer values than the referenced side has rows.
constexpr std::uint64_t kLeastGain = 4;

// The filter would spoil a referenced side's count of distinct tuples, unless that is known anyway.
// Only where the rows are at hand, since other servers get no filter.
bool can_filter(const Level& level, const Columns& columns) {
  return !level.data.chunks_of(columns).empty() &&
         std::ranges::any_of(columns, [&](ColumnId column) {
           const Side side = side_of(level.data.profiles[column], level.counting.nulls);
           return side.distinct == side.rows;
         });
}

std::uint64_t values_in(const Level& level, const std::set<ColumnId>& columns) {
  std::uint64_t values = 0;
  for (const ColumnId column : columns) values += level.data.profiles[column].distinct;
  return values;
}

Extent save_filter(const Level& level, const std::set<ColumnId>& columns) {
  Leader& leader = level.leader;
  BloomFilter filter(std::min(2 * values_in(level, columns) * BloomFilter::kBytesPerHash,
                              leader.tuning.memory / 16));
  std::vector<Token> hashes;
  for (const ColumnId column : columns) {
    for (const SortedRun& sorted_run : level.columns[column].sorted_runs) {
      for_each_slice(leader.process, sorted_run, leader.tuning.block_records,
                     [&](auto tokens, auto) {
                       hashes.resize(tokens.size());
                       hash_tokens(tokens, value_filter_seed(leader.tuning), hashes.data());
                       filter.insert(hashes);
                     });
    }
  }
  Spool spool(leader.process);
  const Extent saved = save(spool, filter);
  spool.flush();
  return saved;
}

}  // namespace

std::uint64_t value_filter_seed(const Tuning& tuning) {
  return derive_seed(tuning.seed, ~std::uint64_t{0});
}

Extent choose_value_filter(const Level& level, std::span<Combination> combinations,
                           std::span<const AttributePair> pairs) {
  std::vector<std::set<ColumnId>> dependents(combinations.size());
  for (Combination& each : combinations) each.is_filtered = can_filter(level, each.columns);
  for (const auto [dep, ref] : pairs) {
    const Columns& columns = combinations[dep].columns;
    dependents[ref].insert(columns.begin(), columns.end());
    combinations[dep].is_filtered = false;
    const auto is_elsewhere = [&](ColumnId id) { return level.columns[id].sorted_runs.empty(); };
    if (std::ranges::any_of(columns, is_elsewhere)) combinations[ref].is_filtered = false;
  }
  std::set<ColumnId> covered;
  for (std::size_t i = 0; i < combinations.size(); ++i) {
    Combination& each = combinations[i];
    each.is_filtered &=
        kLeastGain * values_in(level, dependents[i]) <= level.data.rows_of(each.columns);
    if (each.is_filtered) covered.merge(dependents[i]);
  }
  return covered.empty() ? Extent{} : save_filter(level, covered);
}

}  // namespace spind::engine
