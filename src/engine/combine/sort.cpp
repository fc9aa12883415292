#include "engine/combine/sort.h"

#include <algorithm>
#include <map>

namespace spind::engine {
namespace {

// A tuple is written twice, in 16 bytes; a table's cell takes about as many.
constexpr std::uint64_t kCellsPerTuple = 2;
constexpr std::uint64_t kLeastBatchTuples = std::uint64_t{1} << 22;
constexpr std::uint64_t kMostBatchCombinations = 2048;

}  // namespace

SortBatch::SortBatch(const Data& data)
    : data_(data), most_tuples_(std::max(kLeastBatchTuples, data.cells / kCellsPerTuple)) {}

void SortBatch::add(const Columns& columns) {
  tuples_ += data_.rows_of(columns);
  ++combinations_;
}

bool SortBatch::is_full() const {
  return tuples_ >= most_tuples_ || combinations_ >= kMostBatchCombinations;
}

std::vector<MergedAttribute> sort_combinations(Leader& leader, const Data& data,
                                               std::span<const Combination> combinations,
                                               const TupleRules& rules) {
  struct TableWork {
    SortJob::Task task;
    Chunks sorted;
  };
  std::map<TableId, TableWork> tables;
  std::vector<ChunkedAttribute> attributes;
  for (const Combination& combination : combinations) {
    TableWork& work = tables[data.table_of(combination.columns)];
    attributes.push_back({&work.sorted, static_cast<std::uint32_t>(work.task.combinations.size())});
    work.task.combinations.push_back(data.positions_of(combination.columns));
    work.task.is_filtered.push_back(combination.is_filtered ? 1 : 0);
  }

  leader.enter(Phase::kSort);
  Job<SortJob> job(leader, rules);
  for (auto& [table, work] : tables) {
    for (const Chunk& chunk : data.chunks[table]) {
      work.task.chunk = chunk;
      job.add(work.task, chunk.rows * work.task.combinations.size());
    }
  }
  job.run();
  std::size_t task = 0;
  for (auto& [table, work] : tables) {
    while (work.sorted.size() < data.chunks[table].size()) {
      const SortJob::Reply reply = job.reply(task++);
      work.sorted.push_back(reply.chunk);
      leader.counters.filtered_rows += reply.filtered_rows;
    }
  }

  leader.enter(Phase::kMerge);
  return merge_attributes(leader, attributes, {});
}

SortJob::Reply SortJob::run(const Task& task) {
  Reply reply;
  for (std::size_t i = 0; i < task.combinations.size(); ++i) {
    const bool is_filtered = task.is_filtered[i] != 0;
    const std::span<const Key> rows = tuples_.build(task.chunk, task.combinations[i], is_filtered);
    if (is_filtered) {
      reply.filtered_rows +=
          static_cast<std::uint64_t>(std::count(rows.begin(), rows.end(), kFilteredKey));
    }
    writer_.add_column(rows);
  }
  tuples_.release();
  reply.chunk = writer_.finish(task.chunk.rows);
  return reply;
}

}  // namespace spind::engine
