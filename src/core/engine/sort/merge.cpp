#include "core/engine/sort/merge.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/engine/sort/profile.h"
#include "core/engine/sort/ranges.h"

namespace spind::engine {
namespace {

using Inputs = std::vector<MergeInput>;

constexpr std::size_t kRangesPerProcess = 4;

// As many sorted runs as can each have a whole block in memory.
std::size_t fan_in_for(const Tuning& tuning) {
  const std::size_t block_bytes = tuning.block_records * (sizeof(Token) + sizeof(std::uint64_t));
  return std::max<std::size_t>(
      2, std::min<std::size_t>(tuning.fan_in, tuning.memory / 4 / block_bytes));
}

// Shortens the backlogs that one merge cannot take.  Returns whether there were any.
bool merge_pass(Leader& leader, std::vector<Backlog>& backlogs) {
  const std::size_t fan_in = fan_in_for(leader.tuning);
  const auto groups_in = [&](const Backlog& backlog) {
    return backlog.size() <= fan_in ? 0 : (backlog.size() + fan_in - 1) / fan_in;
  };
  if (std::none_of(backlogs.begin(), backlogs.end(), groups_in)) return false;

  Job<MergeJob> job(leader, {});
  for (const Backlog& backlog : backlogs) {
    const std::size_t groups = groups_in(backlog);
    for (std::size_t group = 0; group < groups; ++group) {
      const Inputs inputs = backlog.inputs(leader.process, group * backlog.size() / groups,
                                           (group + 1) * backlog.size() / groups);
      job.add({inputs, {}}, records_in(inputs));
    }
  }
  job.run();

  std::size_t task = 0;
  for (Backlog& backlog : backlogs) {
    std::vector<SortedRun> merged(groups_in(backlog));
    for (SortedRun& sorted_run : merged) sorted_run = job.reply(task++).sorted_run;
    if (!merged.empty()) backlog = Backlog(std::move(merged));
  }
  return true;
}

}  // namespace

Inputs Backlog::inputs(Storage& storage, std::size_t first, std::size_t end) const {
  Inputs inputs;
  for (std::size_t i = first; i < end; ++i) {
    inputs.push_back({chunks_ != nullptr ? load_segment(storage, (*chunks_)[i], column_).sorted_run
                                         : sorted_runs_[i]});
  }
  return inputs;
}

std::vector<Backlog> column_backlogs(const Schema& schema, const std::vector<Chunks>& chunks) {
  std::vector<Backlog> backlogs;
  for (TableId id = 0; id < schema.tables.size(); ++id) {
    for (std::size_t column = 0; column < schema.tables[id].column_count; ++column) {
      backlogs.emplace_back(chunks[id], column);
    }
  }
  return backlogs;
}

std::vector<MergedAttribute> merge_attributes(Leader& leader, std::vector<Backlog> backlogs,
                                              const std::vector<Token>& placeholders,
                                              bool in_own_files) {
  const Tuning& tuning = leader.tuning;
  std::uint64_t passes = 1;
  while (merge_pass(leader, backlogs)) ++passes;
  leader.counters.merge_passes = std::max(leader.counters.merge_passes, passes);

  Job<MergeJob> job(leader, {placeholders, in_own_files});
  std::vector<std::size_t> owners;
  for (std::size_t attribute = 0; attribute < backlogs.size(); ++attribute) {
    const Backlog& backlog = backlogs[attribute];
    if (backlog.size() == 0) continue;
    const Inputs inputs = backlog.inputs(leader.process, 0, backlog.size());
    const std::uint64_t records = records_in(inputs);
    // Each range costs every input a block that it reads only in part.
    const std::uint64_t least = std::max<std::uint64_t>(
        tuning.range_records, std::uint64_t{2} * inputs.size() * tuning.block_records);
    const std::size_t wanted =
        inputs.size() == 1 ? 1 : std::min(records / least, kRangesPerProcess * tuning.processes);
    const std::vector<TokenRange> ranges = split_tokens(leader.process, inputs, wanted);
    for (const TokenRange& range : ranges) job.add({inputs, range}, records / ranges.size());
    owners.resize(job.size(), attribute);
  }
  job.run();

  std::vector<MergedAttribute> merged(backlogs.size());
  for (std::size_t task = 0; task < owners.size(); ++task) {
    const MergeJob::Reply reply = job.reply(task);
    if (reply.sorted_run.records > 0) merged[owners[task]].sorted_runs.push_back(reply.sorted_run);
    add_profile(merged[owners[task]].profile, reply.profile);
  }
  return merged;
}

MergeJob::MergeJob(Workspace& workspace, Shared shared)
    : shared_(std::move(shared)),
      merger_(workspace.process, workspace.tuning),
      own_spool_(workspace.process),
      writer_(shared_.in_own_files ? own_spool_ : workspace.spool, workspace.tuning.block_records) {
}

MergeJob::Reply MergeJob::run(const Task& task) {
  // A single sorted run is merged already, and only needs its profile.
  const bool is_single = task.inputs.size() == 1;
  Profile profile;
  merger_.open(task.inputs, task.range);
  while (const Window* window = merger_.next()) {
    add_up(*window);
    add_tokens(profile, tokens_, counts_, shared_.placeholders);
    if (!is_single) writer_.append(tokens_, counts_);
  }
  const SortedRun merged = is_single ? task.inputs[0].sorted_run : writer_.finish();
  own_spool_.finish_file();
  return {merged, profile};
}

void MergeJob::add_up(const Window& window) {
  tokens_.resize(window.order.size());
  counts_.resize(window.order.size());
  // Whether a token is new is often a coin toss, so this loop does not branch on it.
  std::size_t last = 0;
  std::uint64_t count = 0;
  Token previous = window.tokens[window.order[0].position];
  for (const TokenSorter::Item& item : window.order) {
    const Token token = window.tokens[item.position];
    const auto is_new = static_cast<std::uint64_t>(token != previous);
    last += is_new;
    count = (count & (is_new - 1)) + window.counts[item.position];
    tokens_[last] = token;
    counts_[last] = count;
    previous = token;
  }
  tokens_.resize(last + 1);
  counts_.resize(last + 1);
}

}  // namespace spind::engine
