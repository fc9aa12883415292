// A progress bar on standard error.
#pragma once

#include <ctime>
#include <optional>

#include "client/host/listener.h"

namespace spind::client {

class ProgressBar {
 public:
  // It also stays hidden unless standard error is a terminal that can redraw a line.
  explicit ProgressBar(bool is_quiet);
  ~ProgressBar() { clear(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  [[nodiscard]] bool is_hidden() const { return is_hidden_; }
  // If the progress is not known, it shows only the time.
  void draw(const std::optional<Progress>& progress);
  void clear();

 private:
  std::time_t started_ = std::time(nullptr);
  bool is_hidden_;
  bool is_drawn_ = false;
};

}  // namespace spind::client
