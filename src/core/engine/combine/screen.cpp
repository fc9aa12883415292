#include "core/engine/combine/screen.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>
#include <variant>

#include "core/engine/combine/bitmap.h"

namespace spind::engine {
namespace {

constexpr std::size_t kScreensPerProcess = 3;
constexpr std::uint64_t kLeastSetBytes = 1024;
// A larger bitmap costs more to clear and to reach than the rows cost to sort.
constexpr std::uint64_t kMostBitmapBytesPerRow = 8;

// The misses of rows say nothing about distinct values, unless none may be missing.
bool counts_rows(const Counting& counting) {
  return counting.duplicates == Duplicates::kAware || counting.threshold == 1;
}

Codebooks books_for(const Level& level, const Columns& columns) {
  const std::uint64_t bytes = std::min<std::uint64_t>(
      level.leader.tuning.memory / 4, kMostBitmapBytesPerRow * level.data.rows_of(columns));
  return codebooks_for(level.columns, columns, 8 * bytes);
}

// Packs sets and tests into tasks.  Those of one task share the work of loading their columns.
class Planner {
 public:
  // The rows are those that all tasks will read.
  Planner(const Level& level, std::uint64_t rows)
      : level_(level),
        job_(level.leader, level.tuple_rules()),
        task_rows_(rows / (kScreensPerProcess * level.leader.tuning.processes)) {}

  void add_target(const Columns& columns) {
    const Data& data = level_.data;
    const std::size_t memory = level_.leader.tuning.memory / 2;
    ScreenJob::Target target{data.positions_of(columns), books_for(level_, columns)};
    std::uint64_t bytes = codes_in(target.books) / 8;
    if (target.books.empty()) {
      bytes = std::max(kLeastSetBytes, data.most_distinct(columns) * BloomFilter::kBytesPerHash);
      const std::uint64_t slices = std::bit_ceil((bytes + memory - 1) / memory);
      target.filter_bytes = bytes /= slices;
      target.skipped_bits = (slices - 1) << BloomFilter::kLowBitsUsed;
    }
    if (!task_.targets.empty() &&
        (data.table_of(targets_.back()) != data.table_of(columns) || rows_ > task_rows_ ||
         bytes_ + bytes > std::min(memory, 2 * BloomFilter::kCachedBytes))) {
      flush();
    }
    if (task_.targets.empty()) task_.ref_table = data.chunks_of(columns);
    task_.targets.push_back(std::move(target));
    targets_.push_back(columns);
    rows_ += data.rows_of(columns);
    bytes_ += bytes;
  }

  void add_test(std::size_t index) {
    const Data& data = level_.data;
    const auto& [dep, ref] = level_.candidates[index];
    // The set is filled again only to spread much more work than that.
    if (rows_ > task_rows_ + 4 * data.rows_of(ref)) flush();
    if (task_.targets.empty() || targets_.back() != ref) add_target(ref);
    const auto [source, is_new] = sources_.try_emplace(data.table_of(dep), task_.sources.size());
    if (is_new) task_.sources.push_back({data.chunks_of(dep), {}});
    task_.sources[source->second].tests.push_back(
        {data.positions_of(dep), static_cast<std::uint32_t>(task_.targets.size() - 1),
         static_cast<std::uint32_t>(index), most_allowed(level_, dep)});
    rows_ += data.rows_of(dep);
  }

  // Adds the sides that it has counted exactly, and returns the tests that were not refuted.
  std::vector<ScreenJob::Survivor> run(std::map<Columns, Side>& sides) {
    flush();
    job_.run();
    std::vector<ScreenJob::Survivor> survivors;
    auto target = targets_.begin();
    for (std::size_t task = 0; task < job_.size(); ++task) {
      const ScreenJob::Reply reply = job_.reply(task);
      for (const Side& side : reply.sides) {
        if (!books_for(level_, *target).empty()) sides[*target] = side;
        ++target;
      }
      survivors.insert(survivors.end(), reply.survivors.begin(), reply.survivors.end());
    }
    return survivors;
  }

 private:
  void flush() {
    if (!task_.targets.empty()) job_.add(std::exchange(task_, {}), rows_);
    sources_.clear();
    rows_ = 0;
    bytes_ = 0;
  }

  const Level& level_;
  Job<ScreenJob> job_;
  std::uint64_t task_rows_;
  std::vector<Columns> targets_;  // of all tasks
  ScreenJob::Task task_;
  std::map<TableId, std::size_t> sources_;
  std::uint64_t rows_ = 0;
  std::uint64_t bytes_ = 0;
};

std::vector<ScreenJob::Survivor> test_all(const Level& level, std::span<const std::size_t> tested,
                                          std::map<Columns, Side>& sides) {
  std::uint64_t rows = 0;
  const Columns* previous = nullptr;
  for (const std::size_t index : tested) {
    const auto& [dep, ref] = level.candidates[index];
    rows += level.data.rows_of(dep);
    if (previous == nullptr || *previous != ref) rows += level.data.rows_of(ref);
    previous = &ref;
  }
  Planner planner(level, rows);
  for (const std::size_t index : tested) planner.add_test(index);
  return planner.run(sides);
}

// The order of the columns makes no difference to a side's counts.
Columns in_table_order(Columns columns) {
  std::ranges::sort(columns);
  return columns;
}

void count_dependent_sides(const Level& level, std::span<const ScreenJob::Survivor> survivors,
                           std::map<Columns, Side>& sides) {
  std::set<Columns> wanted;
  std::uint64_t rows = 0;
  for (const ScreenJob::Survivor& survivor : survivors) {
    const Columns dep = in_table_order(level.candidates[survivor.candidate].dep);
    if (!sides.contains(dep) && !books_for(level, dep).empty() && wanted.insert(dep).second) {
      rows += level.data.rows_of(dep);
    }
  }
  if (wanted.empty()) return;
  Planner planner(level, rows);
  for (const Columns& dep : wanted) planner.add_target(dep);
  planner.run(sides);
}

}  // namespace

std::uint64_t most_allowed(const Level& level, const Columns& dep) {
  std::uint64_t total = level.data.rows_of(dep);
  if (level.counting.nulls == Nulls::kIgnore) {
    for (const ColumnId column : dep) total = std::min(total, level.data.profiles[column].rows);
  }
  return allowed_violations(total, level.counting.threshold);
}

bool can_screen(const Level& level) {
  return level.leader.tuning.early_stop && counts_rows(level.counting);
}

void screen(const Level& level, std::vector<std::size_t>& chosen, Verdicts& verdicts) {
  if (!counts_rows(level.counting)) return;
  std::vector<std::size_t> tested;
  std::vector<bool> is_settled(level.candidates.size());
  for (const std::size_t index : chosen) {
    const auto& [dep, ref] = level.candidates[index];
    is_settled[index] = !level.data.chunks_of(dep).empty() && !level.data.chunks_of(ref).empty() &&
                        (can_screen(level) || !books_for(level, ref).empty());
    if (is_settled[index]) tested.push_back(index);
  }
  if (tested.empty()) return;

  std::map<Columns, Side> sides;
  const std::vector<ScreenJob::Survivor> survivors = test_all(level, tested, sides);
  Counters& counters = level.leader.counters;
  counters.screened_out += tested.size() - survivors.size();
  std::vector<ScreenJob::Survivor> counted;
  for (const ScreenJob::Survivor& survivor : survivors) {
    is_settled[survivor.candidate] = false;
    if (sides.contains(level.candidates[survivor.candidate].ref)) counted.push_back(survivor);
  }
  count_dependent_sides(level, counted, sides);
  for (const auto [index, misses] : counted) {
    const auto dep = sides.find(in_table_order(level.candidates[index].dep));
    if (dep == sides.end()) continue;
    is_settled[index] = true;
    ++counters.packed;
    const std::optional<std::uint64_t> allowed = allowed_misses(dep->second, level.counting);
    if (!allowed || misses > *allowed) continue;
    verdicts[index] =
        counts_of(dep->second, sides.at(level.candidates[index].ref), misses, level.counting);
  }
  std::erase_if(chosen, [&](std::size_t index) { return is_settled[index]; });
}

std::span<const Word> ScreenJob::words_of(const Positions& columns, const Target& target) {
  const std::span<const Word> words = packer_.pack(columns, target.books);
  if (target.skipped_bits == 0) return words;
  slice_.clear();
  std::ranges::copy_if(words, std::back_inserter(slice_),
                       [&](Word word) { return (word & target.skipped_bits) == 0; });
  return slice_;
}

ScreenJob::Reply ScreenJob::run(const Task& task) {
  Reply reply{std::vector<Side>(task.targets.size()), {}};
  std::vector<std::variant<BloomFilter, Bitmap>> sets;
  for (const Target& target : task.targets) {
    if (target.books.empty()) {
      sets.emplace_back(BloomFilter(target.filter_bytes));
    } else {
      sets.emplace_back(Bitmap(codes_in(target.books)));
    }
  }
  for (const Chunk& chunk : task.ref_table) {
    packer_.open(chunk);
    for (std::size_t i = 0; i < sets.size(); ++i) {
      const std::span<const Word> words = words_of(task.targets[i].columns, task.targets[i]);
      std::visit([&](auto& set) { set.insert(words); }, sets[i]);
      reply.sides[i].rows += words.size();
      reply.sides[i].null_rows += chunk.rows - words.size();
    }
  }
  for (std::size_t i = 0; i < sets.size(); ++i) {
    if (const auto* bitmap = std::get_if<Bitmap>(&sets[i]))
      reply.sides[i].distinct = bitmap->size();
  }

  for (const Source& source : task.sources) {
    std::vector<std::uint64_t> misses(source.tests.size());
    for (const Chunk& chunk : source.table) {
      packer_.open(chunk);
      for (std::size_t i = 0; i < misses.size(); ++i) {
        const Test& test = source.tests[i];
        if (misses[i] > test.allowed) continue;
        const std::span<const Word> words = words_of(test.columns, task.targets[test.target]);
        misses[i] +=
            std::visit([&](const auto& set) { return set.count_absent(words); }, sets[test.target]);
      }
    }
    for (std::size_t i = 0; i < misses.size(); ++i) {
      if (misses[i] <= source.tests[i].allowed)
        reply.survivors.push_back({source.tests[i].candidate, misses[i]});
    }
  }
  return reply;
}

}  // namespace spind::engine
