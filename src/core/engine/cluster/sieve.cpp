#include "core/engine/cluster/sieve.h"

#include <algorithm>
#include <map>
#include <utility>

namespace spind::engine {
namespace {

constexpr std::uint64_t kTasksPerProcess = 4;

// A piece of mail.
struct NumberedFilter {
  std::uint64_t target = 0;
  BloomFilter filter;

  static auto members(auto& self) { return std::tie(self.target, self.filter); }
};

// Gathers items by table, and cuts them into tasks.  Leaves out tables with no rows here.
template <typename Kind>
class TableTasks {
 public:
  explicit TableTasks(const Data& data) : data_(data) {}

  void add(const Columns& columns, typename Kind::Item item, std::uint64_t filter_bytes) {
    if (data_.chunks_of(columns).empty()) return;
    entries_[data_.table_of(columns)].push_back({std::move(item), filter_bytes});
    rows_ += data_.rows_of(columns);
  }

  typename Kind::Reply run(Leader& leader, const TupleRules& rules) {
    Job<Kind> job(leader, rules);
    const std::uint64_t task_rows = rows_ / (kTasksPerProcess * leader.tuning.processes);
    for (const auto& [table, entries] : entries_) {
      const std::uint64_t rows = data_.rows_of({data_.schema.tables[table].first_column});
      for (auto entry = entries.begin(); entry != entries.end();) {
        typename Kind::Task task{data_.chunks[table], {}};
        for (std::uint64_t bytes = 0; entry != entries.end() && bytes < BloomFilter::kCachedBytes &&
                                      task.items.size() * rows <= task_rows;
             ++entry) {
          task.items.push_back(entry->item);
          bytes += entry->filter_bytes;
        }
        job.add(task, task.items.size() * rows);
      }
    }
    job.run();
    return job.joined_replies();
  }

 private:
  struct Entry {
    typename Kind::Item item;
    std::uint64_t filter_bytes;
  };

  const Data& data_;
  std::map<TableId, std::vector<Entry>> entries_;
  std::uint64_t rows_ = 0;
};

}  // namespace

Outbox fill_filters(Leader& leader, const Data& data, std::span<const SieveTarget> targets,
                    const TupleRules& rules) {
  TableTasks<FillJob> tasks(data);
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const auto& [columns, bytes] = targets[index];
    tasks.add(columns, {data.positions_of(columns), index, bytes}, bytes);
  }
  return {tasks.run(leader, rules)};
}

std::vector<Extent> unite_filters(Leader& leader, Mail& mail, std::span<const Postings> postings,
                                  std::span<const SieveTarget> targets) {
  std::vector<BloomFilter> filters;
  filters.reserve(targets.size());
  for (const SieveTarget& target : targets) {
    // A row with a null is no miss.
    filters.emplace_back(target.filter_bytes).insert(std::span(&kNullToken, 1));
  }
  for (Site sender = 0; sender < postings.size(); ++sender) {
    for_each_piece(leader, mail, sender, postings[sender], kAnyone, [&](auto piece) {
      const auto [target, filter] = unpacked<NumberedFilter>(piece);
      expect(target < filters.size() && filters[target].unite(filter));
    });
  }
  Spool spool(leader.process);
  std::vector<Extent> saved;
  saved.reserve(filters.size());
  for (const BloomFilter& filter : filters) saved.push_back(save(spool, filter));
  spool.flush();
  return saved;
}

std::vector<std::uint64_t> count_misses(Leader& leader, const Data& data,
                                        std::span<const SieveTest> tests,
                                        std::span<const Extent> filters, const TupleRules& rules) {
  TableTasks<MissJob> tasks(data);
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const SieveTest& test = tests[index];
    // Twice this site's share, in case others find less than theirs.
    const Uint128 share = Uint128{test.too_many} * 2 * data.rows_of(test.columns) /
                          std::max<std::uint64_t>(1, test.all_rows);
    const auto enough = static_cast<std::uint64_t>(std::min<Uint128>(test.too_many, share + 1));
    const Extent& filter = filters[test.target];
    tasks.add(test.columns, {data.positions_of(test.columns), index, filter, enough}, filter.size);
  }
  std::vector<std::uint64_t> misses(tests.size());
  for (const auto& [test, rows] : tasks.run(leader, rules)) misses[test] = rows;
  return misses;
}

FillJob::Reply FillJob::run(const Task& task) {
  std::vector<NumberedFilter> filters;
  filters.reserve(task.items.size());
  for (const Item& item : task.items) {
    filters.push_back({item.target, BloomFilter(item.filter_bytes)});
  }
  for (const Chunk& chunk : task.table) {
    for (std::size_t i = 0; i < filters.size(); ++i) {
      filters[i].filter.insert(tuples_.build(chunk, task.items[i].columns));
    }
    tuples_.release();
  }
  Reply pieces;
  for (const NumberedFilter& filter : filters) pieces.push_back(save(spool_, filter));
  return pieces;
}

MissJob::Reply MissJob::run(const Task& task) {
  std::vector<BloomFilter> filters;
  Reply misses;
  for (const Item& item : task.items) {
    filters.push_back(load<BloomFilter>(process_, item.filter));
    misses.push_back({item.test, 0});
  }
  for (const Chunk& chunk : task.table) {
    for (std::size_t i = 0; i < filters.size(); ++i) {
      if (misses[i].rows >= task.items[i].enough) continue;
      misses[i].rows += filters[i].count_absent(tuples_.build(chunk, task.items[i].columns));
    }
    tuples_.release();
  }
  return misses;
}

}  // namespace spind::engine
