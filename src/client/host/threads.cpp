#include "client/host/threads.h"

#include <exception>
#include <thread>
#include <vector>

namespace spind::client {
namespace {

class Claims : public engine::TaskQueue {
 public:
  explicit Claims(std::function<engine::Extent*()> next) : next_(std::move(next)) {}
  engine::Extent* claim() override { return next_(); }

 private:
  std::function<engine::Extent*()> next_;
};

}  // namespace

void Threads::together(unsigned threads, const std::function<void(unsigned)>& action) {
  const auto start = std::chrono::steady_clock::now();
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto take_part = [&](unsigned thread) {
    try {
      action(thread);
    } catch (...) {
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
      files_.abandon();
    }
  };
  {
    std::vector<std::jthread> workers;
    for (unsigned thread = 1; thread < threads; ++thread) workers.emplace_back(take_part, thread);
    progress_.workers = threads - 1;
    most_workers_ = std::max(most_workers_, progress_.workers);
    if (is_reading_) most_readers_ = std::max(most_readers_, threads);
    take_part(0);
  }
  progress_.workers = 0;
  clock_.add_divisible(std::chrono::steady_clock::now() - start);
  if (failure) std::rethrow_exception(failure);
}

void Threads::report(std::uint64_t work_done, std::uint64_t work_total) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_report_) return;
  next_report_ = now + std::chrono::milliseconds(100);
  progress_.work_done = work_done;
  progress_.work_total = work_total;
  listener_.advance(progress_);
}

void Threads::run(const engine::JobHeader& job, std::span<engine::Extent> slots,
                  unsigned processes) {
  std::atomic<std::size_t> next_task = 0;
  together(processes, [&](unsigned thread) {
    Claims claims([&]() -> engine::Extent* {
      files_.check_interrupts();
      const std::size_t task = next_task++;
      if (task >= slots.size()) return nullptr;
      if (thread == 0) report(task, slots.size());
      return &slots[task];
    });
    engine::work(files_, job, claims);
  });
}

void Threads::enter_phase(engine::Phase phase, unsigned arity) {
  clock_.enter(phase);
  progress_.phase = app::kPhaseNames.at(static_cast<std::size_t>(phase));
  progress_.arity = arity;
  is_reading_ = phase == engine::Phase::kRead;
  report(0, 0);
}

}  // namespace spind::client
