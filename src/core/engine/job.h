// How the engine shares work among processes.
//
// A job is a list of independent tasks.  The leader saves them in a file, every process claims
// one after another and saves its reply, and the leader loads the replies.  Processes share
// nothing else, so a job gives the same replies whoever runs it.  A kind of job is a class:
//
//   class Example {
//     static constexpr JobKind kKind = ...;
//     struct Shared;  struct Task;  struct Reply;
//     Example(Workspace&, Shared);      // once in each process
//     Reply run(const Task&);
//   };
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/engine/files/pack.h"
#include "core/engine/files/storage.h"
#include "core/engine/memo.h"
#include "core/engine/options.h"

namespace spind::engine {

enum class JobKind : std::uint8_t {
  kRead,  // the caller's own: from tables to chunks
  kSort,
  kMerge,
  kGroup,
  kCount,
  kProbe,
  kScreen,
  kDuplicates,
  kSelect,
  kSplit,
  kFill,
  kMiss,
  kNeighbours,
};

// One process's access to the run.
class Process : public Storage {
 public:
  // Throws if the run is to stop.  Reads and writes check too.
  virtual void check_interrupts() = 0;
};

struct Workspace {
  Process& process;
  const Tuning& tuning;
  Spool& spool;
};

struct JobHeader {
  JobKind kind = JobKind::kRead;
  Tuning tuning;
  Extent shared;
};

// Has a slot for each task, which says where the task lies and later where its reply does.
class TaskQueue {
 public:
  virtual ~TaskQueue() = default;

  // Returns null when all tasks are taken.
  virtual Extent* claim() = 0;
};

// In the slot of a task that met a damaged file.  The leader can then start over without its cache,
// which it could not after a worker's error.
inline constexpr FileId kDamagedTask = ~FileId{0};

template <typename Kind>
void work_as(Process& process, const JobHeader& job, TaskQueue& queue) {
  Extent* slot = queue.claim();
  if (slot == nullptr) return;
  Spool spool(process);
  Workspace workspace{process, job.tuning, spool};
  Kind worker(workspace, load<typename Kind::Shared>(process, job.shared));
  try {
    for (; slot != nullptr; slot = queue.claim()) {
      *slot = save(spool, worker.run(load<typename Kind::Task>(process, *slot)));
    }
  } catch (const DamagedFile&) {
    if (!job.tuning.has_cache || job.kind == JobKind::kRead) throw;
    slot->file = kDamagedTask;
  }
  spool.flush();
}

// Runs the job's tasks until none is left.
void work(Process& process, const JobHeader& job, TaskQueue& queue);

// Each kind that a Job is made for registers as the program loads.  So every process can run it,
// and this file knows none of them.
using Work = void (*)(Process&, const JobHeader&, TaskQueue&);
JobKind register_job(JobKind kind, Work work) noexcept;
template <typename Kind>
inline const JobKind kRegistered = register_job(Kind::kKind, work_as<Kind>);

enum class Phase : std::uint8_t {
  kRead,
  kSort,
  kMerge,
  kValidate,
  kCandidates,
  kKeys,
  kRank,
  kStore
};

// What the leader needs beyond what every process has.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  // Has at most this many processes, the caller among them, work until all slots hold replies.
  virtual void run(const JobHeader& job, std::span<Extent> slots, unsigned processes) = 0;
  virtual void enter_phase(Phase phase, unsigned arity) = 0;
};

// Work done, for tuning and for tests that want to know that a path was taken.
struct Counters {
  std::uint64_t merge_passes = 0;   // the most that any attribute needed
  std::uint64_t key_ranges = 0;     // of tokens; named as spind_runs.counters has it
  std::uint64_t stopped_early = 0;  // dependent attributes that were not read to their end
  std::uint64_t probed = 0;         // n-ary candidates decided in memory,
  std::uint64_t screened_out = 0;   // refuted before sorting,
  std::uint64_t packed = 0;         // counted in a bitmap,
  std::uint64_t sorted = 0;         // and decided by sort, merge and validation
  std::uint64_t filtered_rows = 0;
};

class Shards;
Shards* no_shards();

struct Leader {
  Process& process;
  Scheduler& scheduler;
  Tuning tuning;
  unsigned arity = 1;
  Counters counters;
  Shards* shards = no_shards();  // never null
  Memo memo{};

  void enter(Phase phase) { scheduler.enter_phase(phase, arity); }
};

template <typename Kind>
class Job {
 public:
  Job(Leader& leader, const typename Kind::Shared& shared)
      : leader_(leader),
        spool_(leader.process),
        header_{kRegistered<Kind>, leader.tuning, save(spool_, shared)} {}

  // `values` estimates the task's cost, which decides whether workers are worth starting.
  void add(const typename Kind::Task& task, std::uint64_t values) {
    slots_.push_back(save(spool_, task));
    values_ += values;
  }
  [[nodiscard]] std::size_t size() const { return slots_.size(); }

  void run() { run(leader_.tuning.processes); }
  void run(unsigned most_processes) {
    if (slots_.empty()) return;
    spool_.flush();
    const Tuning& tuning = leader_.tuning;
    const std::uint64_t worthwhile =
        tuning.min_parallel_values == 0 ? tuning.processes : values_ / tuning.min_parallel_values;
    const auto processes = std::min<std::uint64_t>({most_processes, slots_.size(), worthwhile});
    leader_.scheduler.run(header_, slots_, std::max(1U, static_cast<unsigned>(processes)));
    if (std::ranges::find(slots_, kDamagedTask, &Extent::file) != slots_.end()) {
      throw DamagedFile("A task has met a damaged file.");
    }
  }

  // Replies are numbered as the tasks were added.
  [[nodiscard]] typename Kind::Reply reply(std::size_t task) const {
    return load<typename Kind::Reply>(leader_.process, slots_[task]);
  }
  // For replies that are lists: all of them, end to end.
  [[nodiscard]] typename Kind::Reply joined_replies() const {
    typename Kind::Reply all;
    for (std::size_t task = 0; task < size(); ++task) {
      const typename Kind::Reply part = reply(task);
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }

 private:
  Leader& leader_;
  Spool spool_;
  JobHeader header_;
  std::vector<Extent> slots_;
  std::uint64_t values_ = 0;
};

// Calls the action, and then removes the files that it created.  After an error they are left to
// the owner of the storage, which removes everything.
template <typename Action>
void with_scratch_files(Storage& storage, Action action) {
  const FileId first = storage.next_id();
  action();
  storage.remove(first, storage.next_id());
}

}  // namespace spind::engine
