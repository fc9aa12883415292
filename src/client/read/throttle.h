// Keeps all threads together to spind.read_rate.
#pragma once

#include <atomic>
#include <mutex>

#include "client/host/lock_watch.h"

namespace spind::client {

class Throttle {
 public:
  // Zero is no limit.
  explicit Throttle(std::uint64_t bytes_per_second)
      : rate_(static_cast<double>(bytes_per_second)) {}

  // Returns until when whoever has read so much more must wait.
  Clock::time_point charge(double bytes) {
    bytes_read_ += static_cast<std::uint64_t>(bytes);
    if (rate_ == 0) return {};
    const std::lock_guard lock(mutex_);
    // The time that reading took counts, but an idle hour earns no burst.
    due_ = std::max(due_, Clock::now() - std::chrono::milliseconds(100));
    return due_ +=
           std::chrono::round<Clock::duration>(std::chrono::duration<double>(bytes / rate_));
  }

  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  double rate_;
  std::atomic<std::uint64_t> bytes_read_ = 0;
  std::mutex mutex_;
  Clock::time_point due_ = Clock::now();
};

}  // namespace spind::client
