// Feeds a progress bar from spind_progress, through a second connection.
#pragma once

#include <optional>
#include <string>

#include "client/connection.h"
#include "client/formats/progress_bar.h"

namespace spind::client {

class RunWatcher : public Watcher {
 public:
  RunWatcher(const Connection& running, std::string extension_schema, ProgressBar& bar)
      : running_(running), schema_(std::move(extension_schema)), bar_(bar) {}

  void tick() override;
  void make_room() override { bar_.clear(); }

 private:
  Result ask_server();

  const Connection& running_;
  std::string schema_;
  ProgressBar& bar_;
  std::optional<Connection> observer_;
  bool has_given_up_ = false;
};

}  // namespace spind::client
