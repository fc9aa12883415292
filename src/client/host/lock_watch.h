// Politeness to locks, from outside the server.
//
// A statement queues for a lock only for an instant.  While it runs, a further connection looks out
// for sessions that wait for its locks, and it is then cancelled and later run again.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "client/connection.h"

namespace spind::client {

using Clock = std::chrono::steady_clock;

inline constexpr const char* kLockTimeout = "10ms";
inline constexpr const char* kCancelled = "57014";

// A connection in an open transaction, which makes a pooler keep it a session of its own.  Null if
// the server or the pooler has none to spare; `refusal` then says why.
std::unique_ptr<Connection> another_connection(const Connection& first, const std::string& begin,
                                               std::string& refusal);

// What is left of the time that may be spent waiting for locks.
class Patience {
 public:
  explicit Patience(int milliseconds) : left_(std::chrono::milliseconds(milliseconds)) {}

  // Calls the attempt until it is done or no time is left.  Only those that bring no progress
  // count, and the naps after them.
  enum class Attempt : std::uint8_t { kDone, kProgress, kFutile };
  void persist(const std::function<Attempt()>& attempt);

 private:
  Clock::duration left_;
};

// Whether a statement that has failed is to be run again.
bool met_lock(const Failure& failure, bool was_cancelled_by_watch);
// With a hint, if it is a timeout.
Failure explained(Failure failure);

class LockWatch {
 public:
  explicit LockWatch(const Connection& first) : first_(first) {}

  // Returns whether it is watching.  Once refused, it does not try again.
  bool start();
  void stop() { connection_.reset(); }
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

  // Cancels the connection's statement if it holds somebody up, and returns whether it did.  Any
  // thread may call it, as often as it likes.
  bool make_way(const Connection& busy);

 private:
  const Connection& first_;
  std::unique_ptr<Connection> connection_;
  std::string refusal_;
  std::mutex mutex_;
  Clock::time_point next_look_;
  std::set<std::string> contested_pids_;
};

}  // namespace spind::client
