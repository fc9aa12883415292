#include "client/password.h"

#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <cstdio>

#include "client/signals.h"

namespace spind::client {

// getpass() would ignore Ctrl-C.
std::string ask_for_password() {
  constexpr int kTickMilliseconds = 200;
  const int terminal = open("/dev/tty", O_RDWR);
  const int input = terminal >= 0 ? terminal : STDIN_FILENO;
  const SignalCatcher catcher;
  termios usual = {};
  const bool has_echo = tcgetattr(input, &usual) == 0;
  termios silent = usual;
  silent.c_lflag &= ~ECHO;
  if (has_echo) tcsetattr(input, TCSAFLUSH, &silent);
  const int screen = terminal >= 0 ? terminal : STDERR_FILENO;
  dprintf(screen, "Password: ");

  std::string password;
  for (char typed = 0; !was_signalled();) {
    pollfd keyboard = {input, POLLIN, 0};
    if (poll(&keyboard, 1, kTickMilliseconds) <= 0) continue;
    if (read(input, &typed, 1) != 1 || typed == '\n') break;
    password += typed;
  }
  if (has_echo) tcsetattr(input, TCSAFLUSH, &usual);
  dprintf(screen, "\n");
  if (terminal >= 0) close(terminal);
  check_signals();
  return password;
}

}  // namespace spind::client
