// The engine's files, in $TMPDIR or else /var/tmp.  They have no names, so they are gone however
// the command ends.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "core/engine/job.h"

namespace spind::client {

// Ends the other threads once one has failed.
struct Abandoned {};

// Any thread may use it.
class TempFiles final : public engine::Process {
 public:
  // A negative limit is none.
  explicit TempFiles(std::int64_t limit_kb);
  ~TempFiles() override { remove(0, next_id_); }

  [[nodiscard]] std::uint64_t peak_bytes() const { return peak_bytes_; }
  void abandon() { is_abandoned_ = true; }

  engine::FileId create() override;
  [[nodiscard]] engine::FileId next_id() const override { return next_id_; }
  void write(engine::FileId id, std::uint64_t offset, std::span<const std::byte> bytes) override;
  std::size_t read(engine::FileId id, std::uint64_t offset, std::span<std::byte> bytes) override;
  void remove(engine::FileId first, engine::FileId end) override;
  void check_interrupts() override;

 private:
  struct Open {
    int descriptor = -1;
    std::uint64_t bytes = 0;
  };

  // Fails if the run may not write that much more.
  int descriptor_of(engine::FileId id, std::uint64_t added_bytes);
  [[noreturn]] void fail(const char* action) const;

  std::string directory_;
  std::int64_t limit_kb_;
  std::atomic<engine::FileId> next_id_ = 0;
  std::atomic<bool> is_abandoned_ = false;
  std::mutex mutex_;
  std::map<engine::FileId, Open> open_;
  std::uint64_t bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
};

}  // namespace spind::client
