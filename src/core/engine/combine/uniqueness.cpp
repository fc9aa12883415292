#include "core/engine/combine/uniqueness.h"

#include <algorithm>
#include <numeric>

#include "core/engine/combine/sort.h"
#include "core/engine/shards.h"

namespace spind::engine {
namespace {

using Outcome = DuplicatesJob::Outcome;

constexpr std::size_t kMostInTask = 1024;
constexpr std::uint64_t kMostRowsSearched = std::uint64_t{1} << 26;
// Each round takes so many times the chunks of the one before.
constexpr std::size_t kGrowth = 8;
// The filter, and later the suspects' tokens.
constexpr std::uint64_t kBytesPerRow = 2;
constexpr std::uint64_t kRowsPerSuspect = 32;
constexpr std::size_t kFewSuspects = 64;
constexpr std::size_t kFilterBytesPerSuspect = 8;

// The chunks of the round that follows one on so many; none if there is no such round.
std::size_t next_round(const Chunks& chunks, std::size_t done, std::size_t memory) {
  if (done == 0) return std::min<std::size_t>(1, chunks.size());
  std::size_t fitting = 0;
  for (std::uint64_t bytes = 0; fitting < chunks.size(); ++fitting) {
    if ((bytes += kBytesPerRow * chunks[fitting].rows) > memory) break;
  }
  while (fitting / kGrowth > done) fitting /= kGrowth;
  return fitting > done ? fitting : 0;
}

std::vector<bool> decide_uniqueness(Leader& leader, const Data& data,
                                    std::span<const Columns> combinations) {
  std::vector<bool> is_unique(combinations.size());
  if (combinations.empty()) return is_unique;
  std::vector<Outcome> outcomes;
  leader.enter(Phase::kKeys);
  with_scratch_files(leader.process,
                     [&] { outcomes = search_duplicates(leader, data, combinations); });
  std::vector<bool> has_duplicates(combinations.size());
  leader.shards->find_duplicates(has_duplicates, data, combinations);

  for (std::size_t next = 0; next < combinations.size();) {
    SortBatch batch(data);
    std::vector<Combination> undecided;
    std::vector<std::size_t> indexes;
    for (; next < combinations.size() && !batch.is_full(); ++next) {
      is_unique[next] = outcomes[next] == Outcome::kUnique;
      if (outcomes[next] != Outcome::kUndecided || has_duplicates[next]) continue;
      batch.add(combinations[next]);
      undecided.push_back({combinations[next]});
      indexes.push_back(next);
    }
    if (undecided.empty()) continue;
    with_scratch_files(leader.process, [&] {
      auto index = indexes.begin();
      for (const MergedAttribute& merged : sort_combinations(leader, data, undecided, {})) {
        is_unique[*index++] = merged.profile.rows > 0 && merged.profile.is_unique();
      }
    });
  }
  return is_unique;
}

}  // namespace

std::vector<Outcome> search_duplicates(Leader& leader, const Data& data,
                                       std::span<const Columns> combinations) {
  const std::size_t memory = leader.tuning.memory / 2;
  std::vector<Outcome> outcomes(combinations.size(), Outcome::kUndecided);
  std::vector<std::size_t> chunks_done(combinations.size());
  std::vector<std::size_t> open(combinations.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    Job<DuplicatesJob> job(leader, {});
    std::vector<std::size_t> tested;
    for (auto first = open.begin(); first != open.end();) {
      const TableId table = data.table_of(combinations[*first]);
      const auto end = std::find_if(first, open.end(), [&](std::size_t index) {
        return data.table_of(combinations[index]) != table;
      });
      const std::span<const std::size_t> its(std::exchange(first, end), end);
      const Chunks& all = data.chunks[table];
      const std::span chunks(all.data(), next_round(all, chunks_done[its[0]], memory));
      if (chunks.empty()) continue;
      const std::uint64_t rows = rows_in(chunks);
      const std::size_t most = std::clamp<std::size_t>(
          chunks.size() == 1 ? kMostRowsSearched / rows : memory / (kBytesPerRow * rows), 1,
          kMostInTask);
      // Large tasks are made even, and as many as the processes can share.
      std::size_t tasks = (its.size() + most - 1) / most;
      const std::size_t processes = leader.tuning.processes;
      if (chunks.size() > 1) tasks = (tasks + processes - 1) / processes * processes;
      tasks = std::min(tasks, its.size());
      for (std::size_t n = 0; n < tasks; ++n) {
        DuplicatesJob::Task task{{chunks.begin(), chunks.end()}, {}};
        for (std::size_t i = n * its.size() / tasks; i < (n + 1) * its.size() / tasks; ++i) {
          task.combinations.push_back(data.positions_of(combinations[its[i]]));
          chunks_done[its[i]] = chunks.size();
          tested.push_back(its[i]);
        }
        job.add(task, rows * task.combinations.size());
      }
    }
    job.run();

    open.clear();
    auto index = tested.begin();
    for (const Outcome outcome : job.joined_replies()) {
      const bool is_whole = chunks_done[*index] == data.chunks_of(combinations[*index]).size();
      if (is_whole || outcome == Outcome::kNotUnique) {
        outcomes[*index] = outcome;
      } else {
        open.push_back(*index);
      }
      ++index;
    }
  }
  return outcomes;
}

std::vector<bool> find_unique(Leader& leader, const Data& data,
                              std::span<const Columns> combinations) {
  if (data.digests.empty()) return decide_uniqueness(leader, data, combinations);
  const auto key_of = [&](const Columns& columns) {
    return data.chunks_of(columns).size() > 1 ? data.key_for(Memo::Topic::kUniqueness, columns)
                                              : std::nullopt;
  };
  std::vector<bool> is_unique(combinations.size());
  std::vector<Columns> unknown;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < combinations.size(); ++i) {
    if (bool known = false; leader.memo.recall(key_of(combinations[i]), known)) {
      is_unique[i] = known;
    } else {
      unknown.push_back(combinations[i]);
      places.push_back(i);
    }
  }
  const std::vector<bool> decided = decide_uniqueness(leader, data, unknown);
  for (std::size_t i = 0; i < unknown.size(); ++i) {
    is_unique[places[i]] = decided[i];
    leader.memo.note(key_of(unknown[i]), decided[i]);
  }
  return is_unique;
}

DuplicatesJob::DuplicatesJob(Workspace& workspace, const TupleRules& rules)
    : tuples_(workspace, rules), packer_(workspace, rules.null_is_value) {}

DuplicatesJob::Reply DuplicatesJob::run(const Task& task) {
  Reply outcomes;
  if (task.chunks.size() == 1) {
    for (const Positions& columns : task.combinations)
      outcomes.push_back(judge(tuples_.build(task.chunks[0], columns)));
    tuples_.release();
    return outcomes;
  }

  const std::uint64_t rows = rows_in(task.chunks);
  const std::vector<BloomFilter> suspects = find_suspects(task, rows, outcomes);
  const std::size_t most = 3 * (rows / kRowsPerSuspect + kFewSuspects);
  std::vector<std::vector<Token>> tokens(suspects.size());
  for (const Chunk& chunk : task.chunks) {
    packer_.open(chunk);
    for (std::size_t i = 0; i < suspects.size(); ++i) {
      suspects[i].for_each_present(packer_.pack(task.combinations[i]), [&](std::size_t place) {
        if (tokens[i].size() < most) tokens[i].push_back(packer_.token_at(place));
      });
    }
  }
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    if (tokens[i].size() == most) outcomes[i] = Outcome::kUndecided;
    if (judge(tokens[i]) == Outcome::kNotUnique) outcomes[i] = Outcome::kNotUnique;
  }
  return outcomes;
}

Outcome DuplicatesJob::judge(std::span<const Token> tuples) {
  seen_.reset(tuples.size());
  const auto repeats = [&](Token token) { return token != kNullToken && !seen_.insert(token); };
  if (std::ranges::any_of(tuples, repeats)) return Outcome::kNotUnique;
  return seen_.size() > 0 ? Outcome::kUnique : Outcome::kNoValue;
}

// Also sets the outcomes that stand if the suspects prove innocent.
std::vector<BloomFilter> DuplicatesJob::find_suspects(const Task& task, std::uint64_t rows,
                                                      Reply& outcomes) {
  const std::size_t combinations = task.combinations.size();
  const std::size_t most = rows / kRowsPerSuspect + kFewSuspects;
  std::vector<BloomFilter> filters;
  filters.reserve(combinations);
  while (filters.size() < combinations) filters.emplace_back(rows * BloomFilter::kBytesPerHash);
  std::vector<std::vector<Word>> suspects(combinations);
  outcomes.assign(combinations, Outcome::kNoValue);
  for (const Chunk& chunk : task.chunks) {
    packer_.open(chunk);
    for (std::size_t i = 0; i < combinations; ++i) {
      if (outcomes[i] == Outcome::kUndecided) continue;
      const std::span<const Word> words = packer_.pack(task.combinations[i]);
      filters[i].insert(words, [&](std::size_t place) { suspects[i].push_back(words[place]); });
      if (!words.empty())
        outcomes[i] = suspects[i].size() > most ? Outcome::kUndecided : Outcome::kUnique;
    }
  }
  for (std::size_t i = 0; i < combinations; ++i) {
    filters[i] = BloomFilter(kFilterBytesPerSuspect * suspects[i].size());
    filters[i].insert(suspects[i]);
  }
  return filters;
}

}  // namespace spind::engine
