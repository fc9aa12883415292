#include "cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "cli/failure.h"

namespace spind::cli {
namespace {

constexpr int kBarWidth = 30;
constexpr char kClearLine[] = "\r\033[K";

size_t terminal_width() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

bool ProgressBar::can_be_shown() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

Result ProgressBar::ask_server() {
  try {
    if (has_given_up_) return Result();
    if (!observer_) observer_.emplace(&running_);
    return observer_->query(
        "SELECT concat(phase, ', level ' || nullif(arity, 0)),"
        "       least(100, floor(coalesce(100.0 * work_done / nullif(work_total, 0), 0)))"
        "FROM @extschema@.spind_progress WHERE pid = $1",
        {std::to_string(running_.backend_pid()).c_str()});
  } catch (const Failure&) {
    // The server may have no connection to spare.  The run matters more than its bar.
    has_given_up_ = true;
  } catch (const Interrupted&) {
    // The running statement has yet to be cancelled, which its own connection sees to.
    has_given_up_ = true;
  }
  return Result();
}

void ProgressBar::tick() {
  const Result progress = ask_server();
  const auto seconds = static_cast<int>(std::time(nullptr) - started_);
  char text[32];
  std::snprintf(text, sizeof text, "%d:%02d ", seconds / 60, seconds % 60);
  std::string line = text;
  if (progress.rows() > 0) {
    const int percent = std::max(0, std::stoi(progress.text(0, 1)));
    std::string bar(percent * kBarWidth / 100, '#');
    bar.resize(kBarWidth, '-');
    std::snprintf(text, sizeof text, "%3d%% ", percent);
    line += '[' + bar + "] " + text + progress.value();
  } else {
    line += "running";
  }
  std::fprintf(stderr, "%s%s", kClearLine, line.substr(0, terminal_width() - 1).c_str());
  is_drawn_ = true;
}

void ProgressBar::make_room() {
  if (is_drawn_) std::fputs(kClearLine, stderr);
  is_drawn_ = false;
}

}  // namespace spind::cli
