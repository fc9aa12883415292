// Accounts for a run's time.
#pragma once

#include <array>
#include <chrono>
#include <string>

#include "core/engine/job.h"

namespace spind::app {

inline constexpr std::array<const char*, 8> kPhaseNames{"read",       "sort", "merge", "validate",
                                                        "candidates", "keys", "rank",  "store"};

class PhaseClock {
 public:
  using Clock = std::chrono::steady_clock;

  // The clock starts in the read phase.
  void enter(engine::Phase phase);
  // Time spent in jobs, which more processes could shorten.
  void add_divisible(Clock::duration time) { divisible_ += time; }

  // Seconds by phase until now.  "serial" is the part of them that was not spent in jobs.
  [[nodiscard]] std::string as_json();

 private:
  engine::Phase phase_ = engine::Phase::kRead;
  Clock::time_point since_ = Clock::now();
  std::array<Clock::duration, kPhaseNames.size()> spent_{};
  Clock::duration divisible_{};
};

}  // namespace spind::app
