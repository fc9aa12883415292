// Runs the engine's jobs in background workers and in the calling backend.
//
// Each job that is large enough gets a ParallelContext of its own.  Its workers inherit the
// snapshot, role, settings and locks, and their errors reach the leader.  Starting them costs a
// few milliseconds, during which the leader is already at work; in return nothing ever waits at a
// barrier, and between jobs the leader is outside parallel mode and holds no worker slot.
#pragma once

#include <span>

#include "core/app/scan/phase_clock.h"
#include "core/engine/job.h"
#include "pg/run/progress.h"
#include "pg/run/temp_files.h"

namespace spind::pg {

class Workers : public engine::Scheduler {
 public:
  // Work that is no run has no progress to show.
  Workers(TempFiles& files, app::PhaseClock& clock, Progress* progress)
      : files_(files), clock_(clock), progress_(progress) {}

  void run(const engine::JobHeader& job, std::span<engine::Extent> slots,
           unsigned processes) override;
  void enter_phase(engine::Phase phase, unsigned arity) override;

  // The most workers that started for one job, and the tasks that workers did in all.
  [[nodiscard]] int most_launched() const { return most_launched_; }
  [[nodiscard]] std::uint64_t tasks_by_workers() const { return tasks_by_workers_; }

 private:
  void run_in_parallel(const engine::JobHeader& job, std::span<engine::Extent> slots, int workers);

  TempFiles& files_;
  app::PhaseClock& clock_;
  Progress* progress_;
  int most_launched_ = 0;
  std::uint64_t tasks_by_workers_ = 0;
};

}  // namespace spind::pg
