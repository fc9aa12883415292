// Limits, budgets and large inputs, which random small databases do not reach.
#include <gtest/gtest.h>

#include <random>

#include "core/engine/coverage.h"
#include "core/engine/errors.h"
#include "oracle.h"

namespace spind::engine {
namespace {

std::vector<Cell> column_of(int rows, const std::function<int(int)>& value) {
  std::vector<Cell> column;
  column.reserve(rows);
  for (int row = 0; row < rows; ++row) column.emplace_back(value(row));
  return column;
}

Database equal_columns(int tables, std::size_t columns) {
  Database database;
  for (int i = 0; i < tables; ++i) {
    database.add_table({columns, column_of(5, [](int row) { return row; })});
  }
  return database;
}

TEST(Coverage, TheDivisionDecides) {
  EXPECT_EQ(allowed_violations(10, 0.9), 1U);
  EXPECT_EQ(allowed_violations(9, 0.9), 0U);
  EXPECT_EQ(allowed_violations(100, 0.07), 93U);
  EXPECT_EQ(allowed_violations(7, 1), 0U);
  EXPECT_EQ(allowed_violations(7, 1e-300), 6U);
  EXPECT_EQ(allowed_violations(50'000'000'000, 0.9), 5'000'000'000U);
}

TEST(Search, HardLimitNamesTheLevelAndTheCount) {
  Options options;
  options.search = Search::kAll;
  const auto failure = [&](std::uint64_t limit) {
    options.budgets.candidate_limit = limit;
    try {
      const EngineRun run(equal_columns(2, 3), options, {});
    } catch (const TooManyCandidates& error) {
      return std::tuple(error.facts().arity, error.facts().count, error.facts().count_is_complete);
    }
    return std::tuple(0U, std::uint64_t{0}, false);
  };
  // 30 unary results; then each way 3 pairs against 6 ordered pairs; then each way 6 orders.
  EXPECT_EQ(failure(29), std::tuple(1U, 29U, false));
  EXPECT_EQ(failure(65), std::tuple(2U, 36U, true));
  EXPECT_EQ(failure(77), std::tuple(3U, 12U, true));
  EXPECT_EQ(std::get<0>(failure(78)), 0U);
}

TEST(Search, PastItsResultBudgetKeepsHintedTightAndDistinctiveParents) {
  Database database;
  constexpr int kTables = 100;
  for (int table = 0; table < kTables; ++table) {
    database.add_table({column_of(10 + table, [](int row) { return row; })});
  }
  database.add_table({column_of(4, [](int row) { return -1 - row; })});
  database.add_table({column_of(60, [](int row) { return row % 30; }),
                      column_of(60, [](int row) { return -1 - row % 2; })});
  constexpr ColumnId kCodes = kTables;
  constexpr ColumnId kNumber = kTables + 1;
  constexpr ColumnId kCode = kTables + 2;
  Options options;
  options.budgets.unary_results = 1000;
  const EngineRun run(database, options, {}, [](const auto&) {
    return [](ColumnId column) { return column == kNumber ? Columns{50} : Columns{}; };
  });

  std::map<ColumnId, Columns> parents;
  for (const auto& result : run.results())
    parents[result.first.first[0]].push_back(result.first.second[0]);
  EXPECT_TRUE(run.discovery->report().kept_likeliest);
  EXPECT_EQ(run.discovery->report().complete_arity, 0U);
  EXPECT_EQ(parents[kNumber], (Columns{20, 21, 22, 50}));
  EXPECT_EQ(parents[kCode], Columns{kCodes});
}

// Large enough for the radix sort, the two-byte codes, fences that are thinned out, value sets
// that spill, and Bloom filters that cover only a slice.
TEST(Search, IsExactOnThousandsOfRows) {
  std::mt19937 random(7);  // NOLINT(cert-*): the test must repeat
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  constexpr int kRows = 6000;
  Database database;
  database.add_table({column_of(kRows, [](int row) { return row / 3; }),
                      column_of(kRows, [](int row) { return -1 - row % 2999; }),
                      column_of(kRows, [&](int) { return below(5); })});
  std::vector<int> parents(kRows);
  for (int& parent : parents) parent = below(kRows + kRows / 20);
  database.add_table({column_of(kRows, [&](int row) { return parents[row] / 3; }),
                      column_of(kRows, [&](int row) { return -1 - parents[row] % 2999; }),
                      column_of(kRows, [&](int) { return below(2000); })});
  Options options;
  options.search = Search::kAll;
  options.counting.threshold = 0.9;
  const Results expected = search_by_definition(database, options);
  ASSERT_TRUE(expected.contains({{3, 4}, {0, 1}}));

  EXPECT_EQ(EngineRun(database, options, {}).results(), expected);
  const EngineRun chunked(database, options,
                          {.processes = 3, .chunk_rows = 1500, .range_records = 100});
  EXPECT_EQ(chunked.results(), expected);
  EXPECT_GT(chunked.leader.counters.screened_out, 0U);
  const Tuning starved{.memory = 4096, .fan_in = 8, .block_records = 2, .range_records = 500};
  EXPECT_EQ(EngineRun(database, options, starved).results(), expected);
}

// Negative cells are fingerprints, and the memory is too little for any set of the parent's tuples.
TEST(Search, FiltersALargeParentExactly) {
  constexpr int kRows = 3000;
  const auto device = [](int row) { return row % 97 == 0 ? Cell{} : Cell{-1 - row % 500}; };
  Database database;
  std::vector<Cell> devices(kRows);
  std::vector<Cell> alarmed(100);
  for (int row = 0; row < kRows; ++row) devices[row] = device(row);
  for (int row = 0; row < 100; ++row) alarmed[row] = device(row == 50 ? 1 : 7 * row);
  database.add_table({column_of(kRows, [](int row) { return -1000 - row; }), devices});
  database.add_table({column_of(100, [](int row) { return -1000 - 7 * row; }), alarmed});
  for (const Nulls nulls : {Nulls::kIgnore, Nulls::kSubset, Nulls::kConstant, Nulls::kUnique}) {
    Options options;
    options.search = Search::kAll;
    options.counting = {0.9, nulls};
    const EngineRun run(database, options, {.memory = 65536, .chunk_rows = 200});
    const Results expected = search_by_definition(database, options);
    ASSERT_TRUE(expected.contains({{2, 3}, {0, 1}}));
    EXPECT_EQ(run.results(), expected);
    EXPECT_GT(run.leader.counters.filtered_rows, 2000U);
  }
}

TEST(Search, FindsCompositeKeysAcrossChunks) {
  constexpr int kRows = 900;
  Database database;
  database.add_table({column_of(kRows, [](int row) { return row / 30; }),
                      column_of(kRows, [](int row) { return row % 30; }),
                      // With the first column, unique but for the last row.
                      column_of(kRows, [](int row) { return row == kRows - 1 ? 30 : row % 31; })});
  Options options;
  options.search = Search::kKeys;
  options.for_suggestions = true;
  ASSERT_EQ(keys_by_definition(database, 0), (std::vector<Columns>{{0, 1}, {1, 2}}));
  // The hashes fit at once, in slices, and not at all.
  for (const std::size_t memory : {16384, 4096, 1024}) {
    const EngineRun run(database, options, {.memory = memory, .chunk_rows = 29});
    EXPECT_EQ(run.discovery->findings().keys[0], keys_by_definition(database, 0)) << memory;
  }
}

TEST(Search, ExcusedPairsDoNotCountAsResults) {
  Database database;
  database.add_table({column_of(3, [](int row) { return 1 + row; })});
  // Mostly the placeholder, and otherwise values of the key, yet not in one another.
  database.add_table({column_of(10, [](int row) { return row < 6 ? 0 : 1 + row % 2; }),
                      column_of(10, [](int row) { return row < 6 ? 0 : 2 + row % 2; })});
  Options options;
  options.for_suggestions = true;
  options.placeholders = {whole_token(0)};
  options.budgets = {.unary_results = 1, .candidate_limit = 1};
  for (const Search search : {Search::kAuto, Search::kAll}) {
    options.search = search;
    const EngineRun run(database, options, {});
    EXPECT_TRUE(run.results().empty());
    EXPECT_EQ(run.discovery->report().complete_arity, std::nullopt);
    EXPECT_EQ(run.discovery->findings().into_keys.size(), 2U);
  }
}

}  // namespace
}  // namespace spind::engine
