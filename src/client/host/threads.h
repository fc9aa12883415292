// Runs the engine's jobs in threads, of which the caller's is the first.
#pragma once

#include <chrono>
#include <functional>

#include "client/host/listener.h"
#include "client/host/temp_files.h"
#include "core/app/scan/phase_clock.h"

namespace spind::client {

class Threads final : public engine::Scheduler {
 public:
  Threads(TempFiles& files, app::PhaseClock& clock, Listener& listener)
      : files_(files), clock_(clock), listener_(listener) {}

  // Calls the action in so many threads, with the number of each, and rethrows the first failure.
  void together(unsigned threads, const std::function<void(unsigned)>& action);
  // Only for the first thread.
  void report(std::uint64_t work_done, std::uint64_t work_total);

  void run(const engine::JobHeader& job, std::span<engine::Extent> slots,
           unsigned processes) override;
  void enter_phase(engine::Phase phase, unsigned arity) override;

  [[nodiscard]] unsigned most_workers() const { return most_workers_; }
  [[nodiscard]] unsigned most_readers() const { return most_readers_; }

 private:
  TempFiles& files_;
  app::PhaseClock& clock_;
  Listener& listener_;
  Progress progress_;
  std::chrono::steady_clock::time_point next_report_;
  bool is_reading_ = false;
  unsigned most_workers_ = 0;
  unsigned most_readers_ = 0;
};

}  // namespace spind::client
