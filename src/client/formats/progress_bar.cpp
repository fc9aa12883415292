#include "client/formats/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "client/output.h"

namespace spind::client {
namespace {

constexpr size_t kMaxBarWidth = 30;
constexpr char kClearLine[] = "\r\033[K";

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string bar_at(int percent, size_t width) {
  std::string bar(percent * width / 100, '#');
  bar.resize(width, '-');
  char figure[16];
  std::snprintf(figure, sizeof figure, "%3d%% ", percent);
  return '[' + bar + "] " + figure;
}

std::string in_words(const Progress& progress) {
  std::string words = progress.phase;
  if (progress.arity > 0) words += ", level " + std::to_string(progress.arity);
  if (progress.workers > 0) words += ", workers: " + std::to_string(progress.workers);
  return words;
}

}  // namespace

ProgressBar::ProgressBar(bool is_quiet) : is_hidden_(is_quiet || !can_redraw()) {}

void ProgressBar::draw(const std::optional<Progress>& progress) {
  if (is_hidden_) return;
  const auto seconds = static_cast<int>(std::time(nullptr) - started_);
  char clock[32];
  std::snprintf(clock, sizeof clock, "%d:%02d ", seconds / 60, seconds % 60);
  const size_t width = terminal_width(STDERR_FILENO);
  std::string line = clock;
  if (progress) {
    const std::uint64_t total = progress->work_total;
    const std::uint64_t percent =
        total > 0 ? 100 * std::min(progress->work_done, total) / total : 0;
    line += bar_at(static_cast<int>(percent), std::min(kMaxBarWidth, width * 3 / 8)) +
            in_words(*progress);
  } else {
    line += "running";
  }
  std::fprintf(stderr, "%s%s", kClearLine, line.substr(0, width - 1).c_str());
  is_drawn_ = true;
}

void ProgressBar::clear() {
  if (is_drawn_) std::fputs(kClearLine, stderr);
  is_drawn_ = false;
}

}  // namespace spind::client
