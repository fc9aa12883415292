#include "client/services/run_watcher.h"

namespace spind::client {

Result RunWatcher::ask_server() {
  try {
    if (has_given_up_) return Result();
    if (!observer_) observer_.emplace(&running_);
    return observer_->query(subst("SELECT phase, arity, workers, work_done, work_total "
                                  "FROM %s.spind_progress WHERE pid = $1",
                                  schema_),
                            {std::to_string(running_.backend_pid())});
  } catch (const Failure&) {
    // The server may have no connection to spare.  The run matters more than its bar.
    has_given_up_ = true;
  } catch (const Interrupted&) {
    // The running statement has yet to be cancelled, which its own connection sees to.
    has_given_up_ = true;
  }
  return Result();
}

void RunWatcher::tick() {
  if (bar_.is_hidden()) return;
  const Result found = ask_server();
  if (found.rows() == 0) return bar_.draw(std::nullopt);
  const std::string phase = found.value();
  const auto count = [&](int column) {
    return whole_number<unsigned>(found.text(0, column)).value_or(0);
  };
  bar_.draw(Progress{phase.c_str(), count(1), count(2), count(3), count(4)});
}

}  // namespace spind::client
