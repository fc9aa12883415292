// Turns the signals that would end the command into an exception, so that it can end in order.
#pragma once

#include <array>
#include <csignal>

namespace spind::client {

// While one exists, the first such signal is only noted.  A second one ends the command at once.
class SignalCatcher {
 public:
  SignalCatcher();
  ~SignalCatcher();
  SignalCatcher(const SignalCatcher&) = delete;
  SignalCatcher& operator=(const SignalCatcher&) = delete;

 private:
  struct Caught {
    int signal;
    struct sigaction before = {};
  };
  std::array<Caught, 3> caught_{{{SIGINT}, {SIGTERM}, {SIGHUP}}};
};

bool was_signalled();
// Throws Interrupted if it was.
void check_signals();

}  // namespace spind::client
