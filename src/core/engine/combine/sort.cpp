#include "core/engine/combine/sort.h"

#include <algorithm>
#include <utility>

#include "core/engine/shards.h"

namespace spind::engine {
namespace {

// A tuple is written twice, in 16 bytes; a table's cell takes about as many.
constexpr std::uint64_t kCellsPerTuple = 2;
// In how many sorted runs a tuple that repeats is likely to end up.
constexpr std::uint64_t kRepeatsExpected = 2;
constexpr std::uint64_t kLeastBatchTuples = std::uint64_t{1} << 22;
constexpr std::uint64_t kMostBatchCombinations = 2048;
constexpr std::uint64_t kSortsPerProcess = 2;

}  // namespace

SortBatch::SortBatch(const Data& data)
    : data_(data), most_tuples_(std::max(kLeastBatchTuples, data.cells / kCellsPerTuple)) {}

void SortBatch::add(const Columns& columns) {
  const std::uint64_t rows = data_.rows_of(columns);
  tuples_ += std::min(rows, kRepeatsExpected * data_.most_distinct(columns));
  ++combinations_;
}

bool SortBatch::is_full() const {
  return tuples_ >= most_tuples_ || combinations_ >= kMostBatchCombinations;
}

std::vector<MergedAttribute> sort_combinations(Leader& leader, const Data& data,
                                               std::span<const Combination> combinations,
                                               const TupleRules& rules) {
  std::uint64_t rows = 0;
  for (const Combination& combination : combinations) rows += data.rows_of(combination.columns);
  // The fewer tasks share a combination, the more duplicates each removes.
  const std::uint64_t task_rows = rows / (kSortsPerProcess * leader.tuning.processes) + 1;

  leader.enter(Phase::kSort);
  Job<SortJob> job(leader, rules);
  std::vector<std::size_t> owners;
  for (std::size_t index = 0; index < combinations.size(); ++index) {
    const Columns& columns = combinations[index].columns;
    const Chunks& chunks = data.chunks_of(columns);
    const std::size_t tasks = std::min(chunks.size(), data.rows_of(columns) / task_rows + 1);
    for (std::size_t task = 0; task < tasks; ++task) {
      job.add({{chunks.data() + task * chunks.size() / tasks,
                chunks.data() + (task + 1) * chunks.size() / tasks},
               data.positions_of(columns),
               data.most_distinct(columns),
               combinations[index].is_filtered},
              data.rows_of(columns) / tasks);
    }
    owners.resize(job.size(), index);
  }
  job.run();

  std::vector<std::vector<SortedRun>> sorted_runs(combinations.size());
  for (std::size_t task = 0; task < owners.size(); ++task) {
    const SortJob::Reply reply = job.reply(task);
    sorted_runs[owners[task]].insert(sorted_runs[owners[task]].end(), reply.sorted_runs.begin(),
                                     reply.sorted_runs.end());
    leader.counters.filtered_rows += reply.filtered_rows;
  }
  leader.enter(Phase::kMerge);
  std::vector<MergedAttribute> merged =
      merge_attributes(leader, std::vector<Backlog>(sorted_runs.begin(), sorted_runs.end()), {});
  leader.shards->merge_combinations(merged, data, combinations, rules.null_is_value);
  return merged;
}

SortJob::Reply SortJob::run(const Task& task) {
  Reply reply;
  counter_.start(std::min(rows_in(task.chunks), task.most_distinct));
  for (const Chunk& chunk : task.chunks) {
    const std::span<const Token> tuples = tuples_.build(chunk, task.columns, task.is_filtered);
    if (task.is_filtered) {
      reply.filtered_rows +=
          static_cast<std::uint64_t>(std::count(tuples.begin(), tuples.end(), kFilteredToken));
    }
    counter_.add(tuples);
    tuples_.release();
  }
  reply.sorted_runs = counter_.finish();
  return reply;
}

}  // namespace spind::engine
