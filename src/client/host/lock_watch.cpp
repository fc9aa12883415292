#include "client/host/lock_watch.h"

#include <thread>

#include "client/signals.h"
#include "core/model/message.h"

namespace spind::client {
namespace {

using std::chrono::milliseconds;

// Each look briefly stops the server's lock manager.
constexpr milliseconds kBetweenLooks{200};
constexpr milliseconds kShortestNap{50};
constexpr milliseconds kLongestNap{500};
// A pooler lets a client in at once, and then has it wait for a session.
constexpr milliseconds kWaitForSession{2000};

// Only one mode conflicts with a reader's.
constexpr const char* kContested = R"(
    SELECT unnest(array_agg(pid) FILTER (WHERE granted)) FROM pg_locks WHERE locktype = 'relation'
    GROUP BY database, relation HAVING bool_or(NOT granted AND mode = 'AccessExclusiveLock'))";

class Deadline : public Watcher {
 public:
  void tick() override {
    if (Clock::now() > end_) throw Failure{"the pool has no session to spare"};
  }

 private:
  Clock::time_point end_ = Clock::now() + kWaitForSession;
};

}  // namespace

std::unique_ptr<Connection> another_connection(const Connection& first, const std::string& begin,
                                               std::string& refusal) {
  try {
    auto connection = std::make_unique<Connection>(&first);
    Deadline deadline;
    connection->execute(begin, &deadline);
    connection->query("SELECT");  // applies the overrides, and learns the session's process
    return connection;
  } catch (const Failure& failure) {
    refusal = failure.message;
    return nullptr;
  }
}

void Patience::persist(const std::function<Attempt()>& attempt) {
  Clock::duration nap = kShortestNap;
  for (bool is_repeat = false;; is_repeat = true) {
    const Clock::time_point start = Clock::now();
    const Attempt outcome = attempt();
    if (outcome == Attempt::kDone) return;
    if (outcome == Attempt::kProgress) {
      nap = kShortestNap;
      continue;
    }
    if (is_repeat) left_ -= Clock::now() - start;
    if (left_ <= Clock::duration::zero()) return;
    std::this_thread::sleep_for(std::min(nap, left_));
    check_signals();
    left_ -= nap;
    nap = std::min<Clock::duration>(2 * nap, kLongestNap);
  }
}

bool met_lock(const Failure& failure, bool was_cancelled_by_watch) {
  return failure.sqlstate == sqlstate::kLockNotAvailable ||
         (failure.sqlstate == kCancelled && was_cancelled_by_watch);
}

Failure explained(Failure failure) {
  if (failure.sqlstate == kCancelled) {
    failure.hint = "To lift a timeout for this command, pass --set statement_timeout=0.";
  }
  return failure;
}

bool LockWatch::start() {
  if (!connection_ && refusal_.empty()) {
    connection_ = another_connection(first_, "BEGIN ISOLATION LEVEL READ COMMITTED", refusal_);
  }
  return connection_ != nullptr;
}

bool LockWatch::make_way(const Connection& busy) {
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !connection_) return false;
  if (Clock::now() >= next_look_) {
    const Strings pids = connection_->query(kContested).column(0);
    contested_pids_ = {pids.begin(), pids.end()};
    next_look_ = Clock::now() + kBetweenLooks;
  }
  if (contested_pids_.erase(std::to_string(busy.backend_pid())) == 0) return false;
  lock.unlock();
  busy.cancel();
  return true;
}

}  // namespace spind::client
