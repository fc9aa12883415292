#include "core/engine/combine/duplicates.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace spind::engine {
namespace {

using Outcome = DuplicatesJob::Outcome;

constexpr std::size_t kMostInTask = 1024;
// Each round takes so many times the chunks of the one before.
constexpr std::size_t kGrowth = 8;
// Each slice reads all chunks, so with more of them it is cheaper to sort.
constexpr std::uint64_t kMostSlices = 8;
// The bits of a hash from here on choose its slice.  Sightings use those at either end.
constexpr int kSliceShift = 32;
// Combinations that are searched side by side share their columns, but crowd the processor's cache.
constexpr std::uint64_t kSharedBytes = std::uint64_t{16} << 20;
constexpr std::uint64_t kMostRowsSearched = std::uint64_t{1} << 23;

// The chunks of the round that follows one on so many; none if there is no such round.
std::size_t next_round(const Chunks& chunks, std::size_t done, std::size_t memory) {
  if (done == 0) return std::min<std::size_t>(1, chunks.size());
  std::size_t fitting = 0;
  for (std::uint64_t bytes = 0; fitting < chunks.size(); ++fitting) {
    if ((bytes += Sightings::kBytesPerHash * chunks[fitting].rows) > kMostSlices * memory) break;
  }
  while (fitting / kGrowth > done) fitting /= kGrowth;
  return fitting > done ? fitting : 0;
}

// Adds the tasks for some combinations of one table, and lists whose each finding will be.
void add_tasks(Job<DuplicatesJob>& job, const Tuning& tuning, std::span<const Chunk> chunks,
               std::span<const std::size_t> chosen, const auto& positions_of,
               std::vector<std::size_t>& owners) {
  const std::uint64_t memory = tuning.memory / 2;
  const std::uint64_t rows = rows_in(chunks);
  const std::uint64_t bytes = Sightings::kBytesPerHash * rows;
  const std::uint64_t slices = std::bit_ceil((bytes + memory - 1) / memory);
  // On one chunk they take turns, and so need no more memory than one does.
  const std::size_t most = std::clamp<std::size_t>(
      chunks.size() == 1 ? kMostRowsSearched / rows : std::min(memory, kSharedBytes) / bytes, 1,
      kMostInTask);
  std::size_t tasks = (chosen.size() + most - 1) / most;
  if (chunks.size() > 1) tasks = std::clamp<std::size_t>(tuning.processes, tasks, chosen.size());
  for (std::size_t n = 0; n < tasks; ++n) {
    const std::span its(&chosen[n * chosen.size() / tasks],
                        chosen.data() + (n + 1) * chosen.size() / tasks);
    DuplicatesJob::Task task{{chunks.begin(), chunks.end()}, {}, slices};
    for (const std::size_t index : its) task.combinations.push_back(positions_of(index));
    for (; task.slice < slices; ++task.slice) {
      job.add(task, rows * its.size());
      owners.insert(owners.end(), its.begin(), its.end());
    }
  }
}

// Whether two different rows have equal tuples with this word.  The sides may be the same.
bool agree_at(Word word, Packer& one, std::span<const Word> its, Packer& other,
              std::span<const Word> others) {
  for (std::size_t i = 0; i < its.size(); ++i) {
    if (its[i] != word) continue;
    const Token tuple = one.token_at(i);
    for (std::size_t k = &one == &other ? i + 1 : 0; k < others.size(); ++k) {
      if (others[k] == word && other.token_at(k) == tuple) return true;
    }
  }
  return false;
}

}  // namespace

DuplicatesJob::Reply search_duplicates(Leader& leader, const Data& data,
                                       std::span<const Columns> combinations) {
  DuplicatesJob::Reply findings(combinations.size());
  std::vector<std::size_t> chunks_done(combinations.size());
  std::vector<std::size_t> open(combinations.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    Job<DuplicatesJob> job(leader, {});
    std::vector<std::size_t> owners;
    std::vector<std::size_t> tested;
    for (auto first = open.begin(); first != open.end();) {
      const TableId table = data.table_of(combinations[*first]);
      const auto end = std::find_if(first, open.end(), [&](std::size_t index) {
        return data.table_of(combinations[index]) != table;
      });
      const std::span<const std::size_t> its(std::exchange(first, end), end);
      const Chunks& all = data.chunks[table];
      const std::size_t chunks = next_round(all, chunks_done[its[0]], leader.tuning.memory / 2);
      if (chunks == 0) continue;
      add_tasks(
          job, leader.tuning, {all.data(), chunks}, its,
          [&](std::size_t index) { return data.positions_of(combinations[index]); }, owners);
      for (const std::size_t index : its) {
        chunks_done[index] = chunks;
        findings[index] = {Outcome::kNoValue};
        tested.push_back(index);
      }
    }
    job.run();

    auto owner = owners.begin();
    for (const DuplicatesJob::Finding& finding : job.joined_replies()) {
      DuplicatesJob::Finding& known = findings[*owner++];
      if (finding.outcome > known.outcome) known = finding;
    }
    open.clear();
    for (const std::size_t index : tested) {
      if (findings[index].outcome == Outcome::kNotUnique ||
          chunks_done[index] == data.chunks_of(combinations[index]).size()) {
        continue;
      }
      findings[index] = {};
      open.push_back(index);
    }
  }
  return findings;
}

DuplicatesJob::DuplicatesJob(Workspace& workspace, const TupleRules& rules)
    : packer_(workspace, rules.null_is_value), earlier_packer_(workspace, rules.null_is_value) {}

DuplicatesJob::Reply DuplicatesJob::run(const Task& task) {
  const std::size_t size = Sightings::buckets_for(rows_in(task.chunks) / task.slices);
  const std::size_t stride = task.chunks.size() > 1 ? size : 0;
  buckets_.resize(0);
  buckets_.reserve(size + stride * (task.combinations.size() - 1));
  Reply findings(task.combinations.size(), {Outcome::kNoValue});
  std::vector<Sightings> seen(findings.size());
  for (std::uint32_t chunk = 0; chunk < task.chunks.size(); ++chunk) {
    packer_.open(task.chunks[chunk]);
    for (std::size_t i = 0; i < findings.size(); ++i) {
      Finding& finding = findings[i];
      if (finding.outcome > Outcome::kUnique) continue;
      if (chunk == 0) seen[i] = Sightings({buckets_.data() + i * stride, size}, task.chunks.size());
      const std::span<const Word> all = packer_.pack(task.combinations[i]);
      const std::span<const Word> words = slice_of(all, task);

      const auto repeats = [&](std::size_t place, std::uint32_t earlier) {
        finding.chunks = {earlier, chunk};
        if (earlier == chunk) return agree_at(words[place], packer_, all, packer_, all);
        earlier_packer_.open(task.chunks[earlier]);
        return agree_at(words[place], packer_, all, earlier_packer_,
                        earlier_packer_.pack(task.combinations[i]));
      };
      if (!seen[i].has_room_for(words.size())) {
        finding.outcome = Outcome::kUndecided;
      } else if (seen[i].add(words, chunk, repeats)) {
        finding.outcome = Outcome::kNotUnique;
      } else if (!words.empty()) {
        finding.outcome = Outcome::kUnique;
      }
    }
  }
  return findings;
}

std::span<const Word> DuplicatesJob::slice_of(std::span<const Word> words, const Task& task) {
  if (task.slices == 1) return words;
  slice_.clear();
  std::ranges::copy_if(words, std::back_inserter(slice_), [&](Word word) {
    return (word >> kSliceShift & (task.slices - 1)) == task.slice;
  });
  return slice_;
}

}  // namespace spind::engine
