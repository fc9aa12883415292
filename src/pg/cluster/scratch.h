// The files that a run keeps on one server, and how other sessions there reach them.
//
// Citus opens a new session for each command, so one session per server, the holder, owns the
// files for the whole run.  They go when it does, whatever the cause.  Visitors find the holder by
// a lock that names its shared memory, and are let in only if they have its role.
//
// Steps are numbered, and each can be taken once.  So no two overlap, and a role that meddles with
// its own run makes it fail, but cannot change its results.
#pragma once

#include <cstdint>
#include <optional>

#include "pg/run/temp_files.h"

namespace spind::pg {

// Differs from run to run, and from site to site.
using Ticket = std::uint64_t;

// Must be closed, unless an error intervenes.
class Scratch {
 public:
  // For the holder.
  Scratch(Ticket ticket, const TempFiles& files);
  // For a visitor.  Waits this long for the holder to appear.
  Scratch(Ticket ticket, long milliseconds);
  void close();

  [[nodiscard]] dsm_handle files() const;

  // Returns what the step before has saved.
  engine::Extent begin_step(std::uint64_t step);
  void end_step(const engine::Extent& state);

  void post(std::uint64_t step, const engine::Extent& outbox);
  [[nodiscard]] engine::Extent outbox_of(std::uint64_t step) const;

  void release();
  // Also ends, with an error, when the client has gone.
  void wait_for_release() const;

 private:
  struct Shared;

  bool try_to_attach();

  Ticket ticket_;
  bool is_holder_;
  dsm_segment* segment_ = nullptr;
  Shared* shared_ = nullptr;
};

}  // namespace spind::pg
