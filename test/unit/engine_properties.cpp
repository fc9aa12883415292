// The engine against the oracle, on random databases, in every mode and under any tuning.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "core/engine/coverage.h"
#include "core/engine/errors.h"
#include "core/engine/vectors.h"
#include "oracle.h"

namespace spind::engine {
namespace {

int below(int end) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, end)); }

template <typename T>
T one_of(std::initializer_list<T> choices) {
  return choices.begin()[below(static_cast<int>(choices.size()))];
}

// Independent random columns rarely include one another, so rows are mostly drawn from a pool
// that all tables share, through a random choice of its columns.
Database random_database() {
  constexpr int kPoolColumns = 5;
  std::vector<std::vector<int>> pool(kPoolColumns);
  const int pool_rows = one_of({2, 6, 30});
  for (std::vector<int>& column : pool) {
    const int values = one_of({1, 3, 8, 100});
    const int least = one_of({0, -values / 2, -values});
    for (int row = 0; row < pool_rows; ++row) column.push_back(least + below(values));
  }

  Database database;
  for (int tables = 1 + below(3); tables > 0; --tables) {
    std::vector<int> rows(one_of<std::size_t>({0, 1, 4, 10, 10, 25, 60}));
    for (int& row : rows) row = below(pool_rows);
    std::vector<std::vector<Cell>> columns(1 + below(4));
    for (std::vector<Cell>& column : columns) {
      const std::vector<int>& source = pool[below(kPoolColumns)];
      const int percent_null = one_of({0, 0, 0, 0, 10, 60, 100});
      const int percent_noise = one_of({0, 0, 10});
      for (const int row : rows) {
        const int luck = below(100);
        column.push_back(luck < percent_null           ? Cell{}
                         : luck >= 100 - percent_noise ? below(20) - 10
                                                       : source[row]);
      }
    }
    database.add_table(columns);

    Table& table = database.schema.tables.back();
    table.declares_key = below(3) == 0;
    Columns key;
    for (ColumnId id = table.first_column; id < database.cells.size(); ++id) {
      database.schema.columns[id].value_class = one_of(
          {kTextClass, kTextClass, kNumberClass, kNumberClass, kUuidClass, kFirstOtherClass});
      if (table.declares_key && below(3) > 0) key.push_back(id);
    }
    if (!key.empty()) (below(4) > 0 ? table.keys : table.partly_read_keys).push_back(key);
  }
  return database;
}

Options random_options(Search search) {
  Options options;
  options.search = search;
  options.counting = {one_of({1.0, 1.0, 0.9, 0.8, 0.6, 0.3}), static_cast<Nulls>(below(4)),
                      static_cast<Duplicates>(below(2))};
  options.max_arity = one_of({kAnyArity, kAnyArity, kAnyArity, 1U, 2U});
  options.include_empty = below(4) == 0;
  return options;
}

Tuning random_tuning() {
  allow_vectors(below(2) == 0);
  return {.seed = static_cast<std::uint64_t>(below(1000)),
          .memory = one_of<std::size_t>({512, 8192, 1 << 20}),
          .processes = one_of({1U, 2U, 5U}),
          .min_parallel_values = 0,
          .chunk_rows = one_of({2U, 7U, 30U, kMaxChunkRows}),
          .fan_in = one_of({2U, 3U, 64U}),
          .block_records = one_of({1U, 3U, 1024U}),
          .range_records = one_of({1U, 4U, 65536U}),
          .early_stop = below(4) > 0};
}

Sharding random_sharding(const Database& database) {
  Sharding sharding;
  const int nodes = one_of({1, 2, 3, 5});
  for (int node = 0; node < nodes; ++node) sharding.nodes.push_back(random_tuning());
  sharding.owners = static_cast<Site>(one_of({nodes, nodes, 1 + below(nodes)}));
  for (const Table& table : database.schema.tables) {
    auto& places = sharding.tables.emplace_back();
    if (below(4) == 0) continue;
    const int used = 1 + below(nodes);
    for (Site& site : places.emplace(database.cells[table.first_column].size())) {
      site = static_cast<Site>(nodes - 1 - below(used));
    }
  }
  return sharding;
}

template <typename Property>
void check_times(int times, const Property& property) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess = times;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params);
  if (!result.is<rc::detail::SuccessResult>()) {
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    FAIL() << message.str();
  }
}

Outcome ignoring_maximality(Outcome outcome) {
  outcome.is_maximal = true;
  return outcome;
}

// Also checks that the inputs reach each shortcut, lest the comparison prove nothing.
TEST(Engine, FindsWhatTheDefinitionDoes) {
  std::map<std::string, std::uint64_t> reached;
  const auto property = [&] {
    const Database database = random_database();
    const Options options = random_options(one_of({Search::kAll, Search::kAuto, Search::kKeys}));
    const EngineRun run(database, options, random_tuning());
    RC_ASSERT(run.results() == search_by_definition(database, options));
    const Counters& counters = run.leader.counters;
    reached["third level"] += run.discovery->results().arity() > 2 ? 1 : 0;
    reached["third merge pass"] += counters.merge_passes > 2 ? 1 : 0;
    reached["early stop"] += counters.stopped_early;
    reached["probe"] += counters.probed;
    reached["screen"] += counters.screened_out;
    reached["bitmap"] += counters.packed;
    reached["sort"] += counters.sorted;
  };
  check_times(1500, property);
  for (const auto& [path, times] : reached) EXPECT_GT(times, 0U) << path;
}

TEST(Cluster, FindsWhatTheDefinitionDoes) {
  std::map<std::string, std::uint64_t> reached;
  check_times(1500, [&] {
    const Database database = random_database();
    const Options options = random_options(one_of({Search::kAll, Search::kAuto, Search::kKeys}));
    const Results expected = search_by_definition(database, options);
    // Most databases have too few results to get past the first level.
    if (expected.size() < 4 && below(8) > 0) return;
    const Sharding sharding = random_sharding(database);
    const EngineRun run(database, options, random_tuning(), nullptr, nullptr, sharding);
    RC_ASSERT(run.results() == expected);
    // The columns, and the batch that the next step would have removed.
    for (const MemoryCluster::Node& node : run.cluster.nodes) {
      RC_ASSERT(node.state.batches.size() <= 2U);
    }
    reached["third level"] += run.discovery->results().arity() > 2 ? 1 : 0;
    // Otherwise the leader might have done this work for its own tables.
    if (std::count(sharding.tables.begin(), sharding.tables.end(), std::nullopt) > 0) return;
    reached["screen"] += run.leader.counters.screened_out;
    reached["sort"] += run.leader.counters.sorted;
  });
  for (const auto& [path, times] : reached) EXPECT_GT(times, 0U) << path;
}

// Any role can send a node anything.  The sanitizers are the judge of what happens then.
TEST(Cluster, SurvivesDamagedMessages) {
  int refusals = 0;
  check_times(250, [&] {
    const Database database = random_database();
    Sharding sharding = random_sharding(database);
    int messages_to_wait = below(40);
    const int offset_choice = below(1'000'000);
    const int bit = below(9);
    sharding.on_message = [&](Bytes& message) {
      if (messages_to_wait-- != 0) return;
      const std::size_t offset = offset_choice % message.size();
      if (bit == 8) {
        message.resize(offset);
      } else {
        message[offset] ^= std::byte{1} << bit;
      }
    };
    try {
      const EngineRun run(database, random_options(Search::kKeys), random_tuning(), nullptr,
                          nullptr, sharding);
    } catch (const DamagedFile&) {
      ++refusals;
    }
  });
  EXPECT_GT(refusals, 0);
}

TEST(Cluster, SpreadsSkewedTokensEvenly) {
  constexpr int kRows = 40'000;
  std::vector<Cell> skewed(kRows, 7);
  std::vector<Cell> strided;
  for (int row = 0; row < kRows; ++row) {
    if (row % 2 == 0) skewed[row] = row;
    strided.emplace_back(row * 4096);
  }
  Database database;
  database.add_table({skewed, strided});
  const Sharding sharding{std::vector<Tuning>(8), 8, {std::vector<Site>(kRows)}, nullptr};
  EngineRun run(database, {}, {}, nullptr, nullptr, sharding);
  for (MemoryCluster::Node& node : run.cluster.nodes) {
    std::uint64_t records = 0;
    for (const auto& sorted_runs : load<std::vector<std::vector<SortedRun>>>(
             node.host, node.state.batches.front().sorted_runs)) {
      for (const auto& each : sorted_runs) records += each.records;
    }
    EXPECT_NEAR(static_cast<double>(records), 1.5 * kRows / 8, 0.05 * 1.5 * kRows / 8);
  }
}

RC_GTEST_PROP(Engine, NarrowedSearchIsExactAndCompleteAsFarAsItSays, ()) {
  const Database database = random_database();
  Options options = random_options(Search::kAuto);
  options.budgets.candidates = one_of<std::uint64_t>({0, 3, 20});
  options.budgets.unary_results = one_of<std::uint64_t>({0, 10, 1000, 1000});
  const EngineRun run(database, options, random_tuning());
  const Results found = run.results();
  const Report& report = run.discovery->report();
  RC_ASSERT(found == EngineRun(database, options, random_tuning()).results());

  options.max_arity = kAnyArity;
  const Results all = search_by_definition(database, options);
  for (const auto& [sides, outcome] : found) {
    RC_ASSERT(ignoring_maximality(outcome) == ignoring_maximality(all.at(sides)));
  }
  for (const auto& result : all) {
    if (result.first.first.size() <= report.complete_arity.value_or(kAnyArity)) {
      RC_ASSERT(found.contains(result.first));
    }
  }
  if (report.kept_likeliest) return;
  if (report.cut_empty_columns) options.include_empty = false;
  options.search = Search::kKeys;
  options.max_arity = run.discovery->options().max_arity;
  for (const auto& result : search_by_definition(database, options)) {
    RC_ASSERT(found.contains(result.first));
  }
}

RC_GTEST_PROP(Engine, MeasuresAnyCandidateExactly, ()) {
  const Database database = random_database();
  Options options = random_options(Search::kAll);
  options.max_arity = 2;
  const EngineRun run(database, options, random_tuning());

  const auto random_side = [&](int arity) {
    const Table& table =
        database.schema.tables[below(static_cast<int>(database.schema.tables.size()))];
    Columns columns(arity);
    for (ColumnId& id : columns)
      id = table.first_column + below(static_cast<int>(table.column_count));
    return columns;
  };
  std::vector<Candidate> candidates;
  Results expected;
  for (int i = 0; i < 12; ++i) {
    const int arity = 1 + below(3);
    const Sides sides{random_side(arity), random_side(arity)};
    candidates.push_back({sides.first, sides.second});
    if (const auto outcome = count_by_definition(database, sides, options.counting))
      expected[sides] = *outcome;
  }
  Results measured;
  for (const Dependency& found : run.discovery->measure(candidates, 0)) {
    const Counts& counts = found.counts;
    measured[{found.dep, found.ref}] = {counts.total, counts.violations, counts.dep_distinct,
                                        counts.ref_distinct, counts.ref_is_unique};
  }
  RC_ASSERT(measured == expected);
}

RC_GTEST_PROP(Engine, PlaceholdersAddFindingsButChangeNoResult, ()) {
  const Database database = random_database();
  Options options;
  options.counting.threshold = one_of({1.0, 0.8});
  options.for_suggestions = true;
  options.placeholders = {whole_token(0)};
  const EngineRun run(database, options, random_tuning());
  RC_ASSERT(run.results() == search_by_definition(database, options));

  const Findings findings = run.discovery->findings();
  std::set<Sides> found;
  for (const Dependency& dependency : findings.into_keys) {
    if (dependency.dep.size() == 1) found.insert({dependency.dep, dependency.ref});
  }
  // The same as a search of the database without those zeros that the parent lacks.
  std::set<Sides> expected;
  for (TableId table = 0; table < database.schema.tables.size(); ++table) {
    for (const Columns& key : keys_by_definition(database, table)) {
      if (key.size() > 1) continue;
      Database cleaned = database;
      if (std::ranges::count(database.cells[key[0]], Cell{0}) == 0) {
        for (std::vector<Cell>& column : cleaned.cells)
          std::ranges::replace(column, Cell{0}, Cell{});
      }
      options.max_arity = 1;
      for (const auto& result : search_by_definition(cleaned, options)) {
        if (result.first.second == key) expected.insert(result.first);
      }
    }
  }
  RC_ASSERT(found == expected);
}

// The oracle sees a subset as one more column, which is null in the other rows.
RC_GTEST_PROP(Engine, MeasuresSubsetsExactly, ()) {
  Database database = random_database();
  Options options;
  options.counting.threshold = one_of({1.0, 0.8, 0.3});
  options.max_arity = 1;
  options.for_suggestions = true;
  const EngineRun run(database, options, random_tuning(), nullptr, nullptr,
                      below(2) == 0 ? random_sharding(database) : Sharding{});

  const int columns = static_cast<int>(database.schema.tables[0].column_count);
  Split split{static_cast<ColumnId>(below(columns)), static_cast<ColumnId>(below(columns)), {}};
  split.is_inverted = below(3) == 0;
  const std::vector<Cell> selector = database.cells[split.selector];
  const std::vector<Cell> values =
      split.is_inverted ? std::vector{one_of<Cell>({{}, 0, 1})} : std::vector<Cell>{2, {}, 0, 1};
  for (const Cell& value : values) {
    split.selections.push_back({value ? whole_token(*value) : kNullToken, {}});
  }
  const std::vector<Subset> subsets = run.discovery->subsets().measure({&split, 1})[0];

  const auto tables = static_cast<TableId>(database.schema.tables.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::vector<Cell> cells = database.cells[split.column];
    for (std::size_t row = 0; row < cells.size(); ++row) {
      if ((selector[row] == values[i]) == split.is_inverted) cells[row].reset();
    }
    const Columns subset{static_cast<ColumnId>(database.cells.size())};
    database.add_table({cells});

    Results expected;
    for (TableId table = 0; table < tables; ++table) {
      for (const Columns& key : keys_by_definition(database, table)) {
        const auto outcome = count_by_definition(database, {subset, {key[0]}}, options.counting);
        if (key.size() == 1 && key[0] != split.column && outcome &&
            comparable(database.schema.columns[split.column].value_class,
                       database.schema.columns[key[0]].value_class) &&
            coverage(outcome->total, outcome->violations) >= options.counting.threshold) {
          expected[{{split.column}, key}] = *outcome;
        }
      }
    }
    Results measured;
    for (const auto& [dep, ref, counts, placeholder_rows] : subsets[i].into_keys) {
      measured[{dep, ref}] = {counts.total, counts.violations, counts.dep_distinct,
                              counts.ref_distinct, counts.ref_is_unique};
    }
    RC_ASSERT(measured == expected);
  }
}

// The oracle's fingerprints have no spelling, so only its whole numbers are spelled.
RC_GTEST_PROP(Engine, SpellsValuesAndRowsWhereverTheyLie, ()) {
  const Database database = random_database();
  Options options;
  options.max_arity = 1;
  options.for_suggestions = true;
  const EngineRun run(database, options, random_tuning(), nullptr, nullptr,
                      below(2) == 0 ? random_sharding(database) : Sharding{});
  const auto column = static_cast<ColumnId>(below(static_cast<int>(database.cells.size())));
  std::map<std::string, std::uint64_t> expected;
  for (const Cell& cell : database.cells[column]) {
    ++expected[cell && *cell >= 0 ? std::to_string(*cell) : ""];
  }

  std::map<std::string, std::uint64_t> in_rows;
  for (const SpelledRow& row : run.discovery->subsets().rows_of(column, {column})) {
    ++in_rows[row.texts.at(0)];
  }
  RC_ASSERT(in_rows == expected);

  expected.erase("");
  using Counted = std::vector<std::pair<std::string, std::uint64_t>>;
  Counted values;
  for (const Value& value : run.discovery->subsets().values_of(column)) {
    values.emplace_back(value.text, value.rows);
  }
  RC_ASSERT(values == Counted(expected.begin(), expected.end()));
}

RC_GTEST_PROP(Engine, DamagedFileGivesAnErrorOrTheRightAnswer, ()) {
  const Database database = random_database();
  const Options options = random_options(Search::kAll);
  int jobs_to_wait = below(4);
  const int file_choice = below(1000);
  const int offset_choice = below(1'000'000);
  const int bit = below(9);
  const auto damage = [&](MemoryHost& host) {
    if (jobs_to_wait-- != 0) return;
    Bytes& file = std::next(host.files.begin(), file_choice % std::ssize(host.files))->second;
    if (file.empty()) return;
    const std::size_t offset = offset_choice % file.size();
    if (bit == 8) {
      file.resize(offset);
    } else {
      file[offset] ^= std::byte{1} << bit;
    }
  };
  try {
    const EngineRun run(database, options, random_tuning(), nullptr, damage);
    RC_ASSERT(run.results() == search_by_definition(database, options));
  } catch (const DamagedFile&) {
    RC_SUCCEED("the damage was noticed");
  }
}

}  // namespace
}  // namespace spind::engine
