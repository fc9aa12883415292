// Lists what runs and checks have counted.
#include <cstdlib>
#include <tuple>

#include "core/app/watch.h"
#include "core/model/subpath.h"

namespace spind::app {
namespace {

// Tells which counts are the latest of their label and role.
class Latest {
 public:
  // The counts must take in every check.
  Latest(Reader& reader, const std::vector<Count>& counts) {
    for (const Run& run : reader.current_runs()) newest_[{run.label, run.role}].run = run.run_id;
    for (const Count& count : counts) {
      RunId& check = newest_[{count.label, count.role}].check;
      if (count.is_check) check = std::max(check, count.run_id);
    }
  }

  [[nodiscard]] bool has(const Count& count) const {
    const auto found = newest_.find({count.label, count.role});
    if (found == newest_.end()) return false;
    const auto [run, check] = found->second;
    return count.run_id == run || (count.run_id == check && check > run);
  }

 private:
  struct Newest {
    RunId run = 0;
    RunId check = 0;
  };

  std::map<std::pair<std::string, Oid>, Newest> newest_;
};

}  // namespace

std::vector<Count> latest_counts(Reader& reader) {
  Shelf<Count>& shelf = reader.store().counts();
  std::vector<Count> counts = shelf.find({"is_check", 1});
  for (const Run& run : reader.current_runs()) {
    shelf.visit({"run_id", run.run_id}, [&](Count&& count) { counts.push_back(std::move(count)); });
  }
  const Latest latest(reader, counts);
  std::vector<Count> visible;
  for (Count& count : counts) {
    if (latest.has(count) && reader.may_see(count)) visible.push_back(std::move(count));
  }
  return visible;
}

ListedCount as_listed(Count count, bool is_latest) {
  count.names.dep_columns.at(0) += shown_subpath(count.relationship.subpath);
  return {std::move(count), is_latest};
}

void history(Host& host, const std::function<void(const ListedCount&)>& emit) {
  Reader reader(host);
  const Latest latest(reader, host.store.counts().find({"is_check", 1}));
  host.store.counts().visit({}, [&](Count&& count) {
    const bool is_latest = latest.has(count);
    if (!count.is_recount() && reader.may_see(count)) emit(as_listed(std::move(count), is_latest));
  });
}

std::vector<ListedCount> changes(Host& host) {
  Reader reader(host);
  std::vector<Count> counts = latest_counts(reader);
  std::erase_if(counts, [](const Count& count) { return !count.change; });
  std::ranges::sort(counts, {}, [](const Count& count) {
    const bool is_broken = count.below_threshold.value_or(false) && count.change != Change::kGone;
    return std::tuple(!is_broken, count.change,
                      -std::abs(count.orphan_rows.value_or(0) - count.orphans_before.value_or(0)),
                      count.label, count.id, count.run_id);
  });
  std::vector<ListedCount> listed;
  listed.reserve(counts.size());
  for (Count& count : counts) listed.push_back(as_listed(std::move(count), true));
  return listed;
}

}  // namespace spind::app
