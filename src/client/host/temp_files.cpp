#include "client/host/temp_files.h"

#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "client/failure.h"
#include "client/signals.h"
#include "core/engine/errors.h"
#include "core/engine/headroom.h"
#include "core/model/text.h"

namespace spind::client {
namespace {

using model::subst;

constexpr const char* kUseAnotherDisk =
    "Set TMPDIR to a directory with room, or read less with --table or --exclude.";

// On many systems /tmp is memory.
std::string temporary_directory() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

}  // namespace

TempFiles::TempFiles(std::int64_t limit_kb)
    : directory_(temporary_directory()), limit_kb_(limit_kb) {
  // A file without a name must stay open.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

engine::FileId TempFiles::create() {
  std::string path = directory_ + "/spind.XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) fail("create");
  unlink(path.c_str());
  const std::lock_guard lock(mutex_);
  open_[next_id_] = {descriptor};
  return next_id_++;
}

int TempFiles::descriptor_of(engine::FileId id, std::uint64_t added_bytes) {
  check_interrupts();
  const std::lock_guard lock(mutex_);
  const auto file = open_.find(id);
  if (file == open_.end()) throw engine::DamagedFile("A temporary file is missing.");
  const int descriptor = file->second.descriptor;
  if (added_bytes == 0) return descriptor;

  file->second.bytes += added_bytes;
  peak_bytes_ = std::max(peak_bytes_, bytes_ += added_bytes);
  if (limit_kb_ >= 0 && bytes_ > static_cast<std::uint64_t>(limit_kb_) * 1024) {
    throw Failure{subst(R"(temporary file size exceeds "spind.temp_limit" (%skB))", limit_kb_),
                  "Raise the limit, or read less with --table or --exclude."};
  }
  struct statvfs disk {};
  if (fstatvfs(descriptor, &disk) != 0) return descriptor;
  const std::uint64_t free = disk.f_bavail * disk.f_frsize;
  const std::uint64_t reserve = engine::disk_reserve(disk.f_blocks * disk.f_frsize, bytes_);
  if (reserve == 0 || free >= reserve + added_bytes) return descriptor;
  throw Failure{subst(R"(too little disk space is left for temporary files in "%s")", directory_),
                kUseAnotherDisk,
                subst("The run has come to need %skB, and leaves the last %skB to others.",
                      bytes_ / 1024, std::min(reserve, free) / 1024)};
}

void TempFiles::write(engine::FileId id, std::uint64_t offset, std::span<const std::byte> bytes) {
  const int descriptor = descriptor_of(id, bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written =
        pwrite(descriptor, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (written <= 0) fail("write");
    done += static_cast<std::size_t>(written);
  }
}

std::size_t TempFiles::read(engine::FileId id, std::uint64_t offset, std::span<std::byte> bytes) {
  const int descriptor = descriptor_of(id, 0);
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t got =
        pread(descriptor, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (got < 0) fail("read");
    if (got == 0) break;
    done += static_cast<std::size_t>(got);
  }
  return done;
}

void TempFiles::remove(engine::FileId first, engine::FileId end) {
  const std::lock_guard lock(mutex_);
  for (auto file = open_.lower_bound(first); file != open_.end() && file->first < end;) {
    close(file->second.descriptor);
    bytes_ -= file->second.bytes;
    file = open_.erase(file);
  }
}

void TempFiles::check_interrupts() {
  check_signals();
  if (is_abandoned_) throw Abandoned{};
}

void TempFiles::fail(const char* action) const {
  const std::string cause = std::generic_category().message(errno);
  throw Failure{subst(R"(could not %s a temporary file in "%s": %s)", action, directory_, cause),
                kUseAnotherDisk};
}

}  // namespace spind::client
