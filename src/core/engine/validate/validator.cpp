#include "core/engine/validate/validator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/engine/shards.h"
#include "core/engine/sort/ranges.h"
#include "core/engine/validate/group_job.h"

namespace spind::engine {
namespace {

constexpr std::size_t kRangesPerProcess = 32;
constexpr std::size_t kCountTasksPerProcess = 4;
// Checking a dependent midway costs up to one step for each attribute, so only the largest are.
constexpr std::size_t kMostCheckedEarly = 1024;

// Every how-manyth range to read first: enough for a candidate with no overlap to use up its
// allowance twice over.
std::size_t first_wave_stride(double threshold) {
  constexpr double kLeastShare = 1.0 / 16;
  return static_cast<std::size_t>(std::floor(1 / std::max(kLeastShare, 2 * (1 - threshold))));
}

}  // namespace

Validator::Validator(Leader& leader, std::span<const MergedAttribute> merged,
                     std::vector<Referenced> referenced, const Counting& counting)
    : leader_(leader), merged_(merged), referenced_(std::move(referenced)), counting_(counting) {}

std::vector<Member> Validator::members_for(std::span<const Dependent> dependents,
                                           Scope scope) const {
  std::vector<bool> is_dependent(merged_.size());
  std::vector<bool> is_listed(merged_.size());
  for (const Dependent& dependent : dependents) {
    is_dependent[dependent.attribute] = true;
    for (const AttributeId ref : dependent.listed) is_listed[ref] = true;
  }
  std::vector<Member> members;
  for (AttributeId id = 0; id < merged_.size(); ++id) {
    const bool is_referenced =
        scope == Scope::kListed ? is_listed[id] : referenced_[id].is_eligible;
    if (is_dependent[id] || is_referenced) members.push_back({id, is_dependent[id]});
  }
  return members;
}

std::vector<MergeInput> Validator::inputs_for(std::span<const Dependent> dependents,
                                              Scope scope) const {
  std::vector<MergeInput> inputs;
  for (const auto [id, is_dependent] : members_for(dependents, scope)) {
    for (const SortedRun& sorted_run : merged_[id].sorted_runs)
      inputs.push_back({sorted_run, id, !is_dependent});
  }
  return inputs;
}

void Validator::read(std::vector<Dependent>& dependents, Scope scope) {
  if (dependents.empty()) return;
  leader_.shards->group(pages_, merged_, members_for(dependents, scope), counting_);
  std::vector<MergeInput> inputs = inputs_for(dependents, scope);
  if (inputs.empty()) return;
  const Tuning& tuning = leader_.tuning;
  const std::uint64_t records = records_in(inputs);
  // Each range costs every input a read.
  const std::uint64_t least =
      std::max<std::uint64_t>(tuning.range_records, inputs.size() * (tuning.block_records / 32));
  const std::vector<TokenRange> ranges =
      split_tokens(leader_.process, inputs,
                   std::min<std::uint64_t>(records / least, kRangesPerProcess * tuning.processes));
  leader_.counters.key_ranges += ranges.size();

  const std::size_t stride = first_wave_stride(counting_.threshold);
  if (!tuning.early_stop || stride < 2 || ranges.size() < stride) {
    return group(std::move(inputs), ranges, records / ranges.size());
  }
  std::vector<TokenRange> first_wave;
  std::vector<TokenRange> second_wave;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    (i % stride == 0 ? first_wave : second_wave).push_back(ranges[i]);
  }
  group(std::move(inputs), first_wave, records / ranges.size());
  drop_hopeless(dependents, scope);
  group(inputs_for(dependents, scope), second_wave, records / ranges.size());
}

void Validator::group(std::vector<MergeInput> inputs, std::span<const TokenRange> ranges,
                      std::uint64_t records_per_range) {
  if (inputs.empty()) return;
  Job<GroupJob> job(leader_, {std::move(inputs), merged_.size(), counting_});
  for (const TokenRange& range : ranges) job.add(range, records_per_range);
  job.run();
  const std::vector<SavedPage> pages = job.joined_replies();
  pages_.insert(pages_.end(), pages.begin(), pages.end());
}

// Misses only grow, so a candidate that fails on part of the tokens fails on all of them.
void Validator::drop_hopeless(std::vector<Dependent>& dependents, Scope scope) {
  std::vector<Dependent> checked = dependents;
  std::sort(checked.begin(), checked.end(), [&](const Dependent& a, const Dependent& b) {
    return referenced_[a.attribute].distinct > referenced_[b.attribute].distinct;
  });
  checked.resize(std::min(checked.size(), kMostCheckedEarly));

  std::vector<bool> is_hopeless(merged_.size());
  for (const Dependent& dependent : checked) is_hopeless[dependent.attribute] = true;
  for (const Match& match : count(checked, {.scope = scope, .most_each = 1})) {
    is_hopeless[match.dep] = false;
  }
  leader_.counters.stopped_early += std::erase_if(
      dependents, [&](const Dependent& dependent) { return is_hopeless[dependent.attribute]; });
}

std::vector<Match> Validator::count(std::span<const Dependent> dependents,
                                    const CountRequest& request) {
  std::vector<Match> matches;
  if (dependents.empty()) return matches;
  std::stable_sort(pages_.begin(), pages_.end(), [](const SavedPage& a, const SavedPage& b) {
    return a.size_class < b.size_class;
  });
  std::uint64_t entries = 0;
  for (const SavedPage& page : pages_) entries += page.entries;

  with_scratch_files(leader_.process, [&] {
    Job<CountJob> job(leader_, {request, referenced_, pages_});
    const std::size_t tasks =
        std::min(dependents.size(), kCountTasksPerProcess * leader_.tuning.processes);
    for (std::size_t task = 0; task < tasks; ++task) {
      const Dependent* first = dependents.data() + task * dependents.size() / tasks;
      const Dependent* end = dependents.data() + (task + 1) * dependents.size() / tasks;
      job.add({first, end}, entries);
    }
    job.run();
    for (std::size_t task = 0; task < tasks && matches.size() <= request.most_in_all; ++task) {
      const std::vector<Match> found = job.reply(task);
      matches.insert(matches.end(), found.begin(), found.end());
    }
  });
  return matches;
}

}  // namespace spind::engine
