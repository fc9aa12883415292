#include "core/engine/combine/probe.h"

#include <algorithm>
#include <numeric>

namespace spind::engine {
namespace {

constexpr std::size_t kMostTestsInTask = 2048;
constexpr std::uint64_t kMostRowsInTask = std::uint64_t{1} << 21;
// In a TupleSet, at its sparsest.
constexpr std::size_t kBytesPerTuple = 48;
constexpr std::size_t kLookAhead = 16;

}  // namespace

bool can_probe(const Level& level, const Candidate& candidate) {
  const Data& data = level.data;
  const auto& [dep, ref] = candidate;
  return !data.chunks_of(dep).empty() && !data.chunks_of(ref).empty() &&
         kBytesPerTuple * (data.rows_of(dep) + data.rows_of(ref)) <= level.leader.tuning.memory / 2;
}

void probe(const Level& level, std::span<const std::size_t> chosen, Verdicts& verdicts) {
  if (chosen.empty()) return;
  const Data& data = level.data;
  Job<ProbeJob> job(level.leader, level.counting);
  ProbeJob::Task task;
  for (std::size_t next = 0; next < chosen.size();) {
    const Candidate& first = level.candidates[chosen[next]];
    task.dep_table = data.chunks_of(first.dep);
    task.ref_table = data.chunks_of(first.ref);
    task.tests.clear();
    const std::uint64_t rows = data.rows_of(first.dep) + data.rows_of(first.ref);
    const std::size_t most = std::clamp<std::size_t>(kMostRowsInTask / rows, 1, kMostTestsInTask);
    for (; next < chosen.size() && task.tests.size() < most; ++next) {
      const Candidate& candidate = level.candidates[chosen[next]];
      if (data.table_of(candidate.dep) != data.table_of(first.dep) ||
          data.table_of(candidate.ref) != data.table_of(first.ref)) {
        break;
      }
      task.tests.push_back({data.positions_of(candidate.dep), data.positions_of(candidate.ref)});
    }
    job.add(task, rows * task.tests.size());
  }
  job.run();

  auto index = chosen.begin();
  for (const std::optional<Counts>& verdict : job.joined_replies()) verdicts[*index++] = verdict;
  level.leader.counters.probed += chosen.size();
}

ProbeJob::ProbeJob(Workspace& workspace, const Counting& counting)
    : counting_(counting), tuples_(workspace, rules_for(counting.nulls)) {}

ProbeJob::Reply ProbeJob::run(const Task& task) {
  // Tests with the same referenced side share its set.
  std::vector<std::size_t> order(task.tests.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return task.tests[a].ref < task.tests[b].ref; });

  Reply verdicts(task.tests.size());
  const Positions* built = nullptr;
  Side ref;
  for (const std::size_t index : order) {
    const Test& test = task.tests[index];
    if (built == nullptr || *built != test.ref) {
      built = &test.ref;
      ref = fill(task.ref_table, test.ref);
    }
    verdicts[index] = decide(task.dep_table, test.dep, ref);
  }
  return verdicts;
}

Side ProbeJob::fill(const Chunks& table, const Positions& columns) {
  Side ref;
  ref_set_.reset(rows_in(table));
  for (const Chunk& chunk : table) {
    const std::span<const Token> tuples = tuples_.build(chunk, columns);
    for (std::size_t row = 0; row < tuples.size(); ++row) {
      if (row + kLookAhead < tuples.size()) ref_set_.prefetch(tuples[row + kLookAhead]);
      if (tuples[row] == kNullToken) continue;
      ++ref.rows;
      ref_set_.insert(tuples[row]);
    }
  }
  ref.distinct = ref_set_.size();
  return ref;
}

std::optional<Counts> ProbeJob::decide(const Chunks& table, const Positions& columns,
                                       const Side& ref) {
  // No total exceeds the rows, so this many misses are too many whatever it turns out to be.
  const std::uint64_t rows = rows_in(table);
  const std::uint64_t hopeless = allowed_violations(rows, counting_.threshold) + 1;
  const bool counts_rows = counting_.duplicates == Duplicates::kAware;
  Side dep;
  std::uint64_t misses = 0;
  is_met_.assign(ref.distinct + 1, false);
  missed_.reset(hopeless);
  for (const Chunk& chunk : table) {
    const std::span<const Token> tuples = tuples_.build(chunk, columns);
    for (std::size_t row = 0; row < tuples.size(); ++row) {
      if (row + kLookAhead < tuples.size()) ref_set_.prefetch(tuples[row + kLookAhead]);
      const Token token = tuples[row];
      if (token == kNullToken) {
        ++dep.null_rows;
      } else if (const std::uint32_t number = ref_set_.number_of(token)) {
        dep.distinct += is_met_[number] ? 0 : 1;
        is_met_[number] = true;
      } else if ((missed_.insert(token) || counts_rows) && ++misses == hopeless) {
        return std::nullopt;
      }
    }
  }
  dep.rows = rows - dep.null_rows;
  dep.distinct += missed_.size();
  const std::optional<std::uint64_t> allowed = allowed_misses(dep, counting_);
  if (!allowed || misses > *allowed) return std::nullopt;
  return counts_of(dep, ref, misses, counting_);
}

}  // namespace spind::engine
