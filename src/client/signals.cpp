#include "client/signals.h"

#include <atomic>

#include "client/failure.h"

namespace spind::client {
namespace {

std::atomic<int> caught_signal = 0;

}  // namespace

SignalCatcher::SignalCatcher() {
  struct sigaction note = {};
  note.sa_handler = [](int signal) { caught_signal = signal; };
  note.sa_flags = SA_RESETHAND | SA_RESTART;
  for (Caught& caught : caught_) {
    sigaction(caught.signal, nullptr, &caught.before);
    if (caught.before.sa_handler == SIG_DFL) sigaction(caught.signal, &note, nullptr);
  }
}

SignalCatcher::~SignalCatcher() {
  for (const Caught& caught : caught_) {
    if (caught.before.sa_handler == SIG_DFL) sigaction(caught.signal, &caught.before, nullptr);
  }
}

bool was_signalled() { return caught_signal != 0; }

void check_signals() {
  if (was_signalled()) throw Interrupted{caught_signal};
}

}  // namespace spind::client
