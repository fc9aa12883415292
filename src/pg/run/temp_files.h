// The engine's files, in the server's temporary file space.
//
// They belong to a SharedFileSet in a shared memory segment that lasts the run.  The last process
// to leave the segment removes them, also after an error; after a crash the server does.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "core/engine/job.h"
#include "pg/server.h"

extern "C" {
#include "storage/dsm.h"
#include "storage/fd.h"
}

namespace spind::pg {

// Must be closed, unless an error intervenes.
class TempFiles : public engine::Process {
 public:
  // For the leader.
  TempFiles();
  // For a worker.
  explicit TempFiles(dsm_handle handle);
  void close();

  [[nodiscard]] dsm_handle handle() const { return dsm_segment_handle(segment_); }
  [[nodiscard]] std::uint64_t peak_bytes() const;

  engine::FileId create() override;
  [[nodiscard]] engine::FileId next_id() const override;
  void write(engine::FileId id, std::uint64_t offset, std::span<const std::byte> bytes) override;
  std::size_t read(engine::FileId id, std::uint64_t offset, std::span<std::byte> bytes) override;
  // For the leader, while no worker runs.
  void remove(engine::FileId first, engine::FileId end) override;
  void check_interrupts() override;

  // The rest is for the leader of a run with a cache.  The first two must precede the first file.
  // Ids that no other run has, so that files of two can never be taken for one another.
  void take_unique_ids();
  // Where the files with other ids are.
  void find_others_in(const std::string& directory);
  std::uint64_t size_of(engine::FileId id);
  // Moves one of the run's own there.  Returns false, and sets errno, if it cannot.
  bool keep_in(const std::string& directory, engine::FileId id);

 private:
  struct Shared;

  [[nodiscard]] bool is_own(engine::FileId id) const;
  // Negative if there is no such file.
  File find(engine::FileId id);
  File get(engine::FileId id);
  // Fails if the run may not write that much more.
  void charge(File file, std::uint64_t bytes);

  dsm_segment* segment_ = nullptr;
  Shared* shared_ = nullptr;
  // Virtual file descriptors, which the server closes and reopens to stay within its limit.
  std::unordered_map<engine::FileId, File> open_;
};

}  // namespace spind::pg
