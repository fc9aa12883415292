// Hears what the command's own host has to say while a call runs.
#pragma once

#include <cstdint>

#include "core/model/message.h"

namespace spind::client {

// As a row of spind_progress.
struct Progress {
  const char* phase = "";
  unsigned arity = 0;
  unsigned workers = 0;
  std::uint64_t work_done = 0;
  std::uint64_t work_total = 0;
};

// It is called only by the thread that made the call.
class Listener {
 public:
  virtual ~Listener() = default;

  // These two may use the connection.
  virtual void notice(const model::Message& message) = 0;
  virtual void warn(const model::Message& message) = 0;
  // At most ten times a second.
  virtual void advance(const Progress& progress) = 0;
};

}  // namespace spind::client
