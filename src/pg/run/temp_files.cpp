#include "pg/run/temp_files.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

#include "core/engine/errors.h"
#include "core/engine/headroom.h"
#include "pg/compat.h"
#include "pg/guard.h"
#include "pg/settings.h"

extern "C" {
#include "port/atomics.h"
#include "storage/sharedfileset.h"
}

namespace spind::pg {
namespace {

// An id is the run's number, and then the file's.
constexpr int kFileNumberBits = 28;

std::string name_of(engine::FileId id) { return "spind." + std::to_string(id); }

unsigned long long kilobytes(std::uint64_t bytes) { return bytes / 1024; }

// Asks before every write, as others fill the disk too and each file may lie in another tablespace.
// Where the file system does not answer, a write that fails is still an error.
void check_free_space(const char* path, std::uint64_t added, std::uint64_t held) {
  struct statvfs disk {};
  if (statvfs(path, &disk) != 0) return;
  const std::uint64_t block = disk.f_frsize;
  const std::uint64_t free = disk.f_bavail * block;
  const std::uint64_t reserve = engine::disk_reserve(disk.f_blocks * block, held);
  if (reserve == 0 || free >= reserve + added) return;
  SPIND_ERROR(
      errcode(ERRCODE_DISK_FULL), errmsg("too little disk space is left for temporary files"),
      errdetail("The run has come to need %llukB. The file system of \"%s\" has %llukB free, "
                "of which %llukB are kept for the server.",
                kilobytes(held), path, kilobytes(free), kilobytes(std::min(reserve, free))),
      errhint("Free some space, set \"temp_tablespaces\" to a larger disk, or read less with "
              "\"tables\" or \"exclude\"."));
}

}  // namespace

struct TempFiles::Shared {
  SharedFileSet files;
  pg_atomic_uint64 next_id;
  // temp_file_limit is per process and forgets a closed file, so the run keeps its own count.
  pg_atomic_uint64 bytes;
  std::uint64_t peak_before_last_removal;
  // Set when the creator leaves.  On a Citus node, nothing else tells the others to stop.
  pg_atomic_uint32 is_abandoned;
  std::array<char, MAXPGPATH> others;
};

TempFiles::TempFiles() {
  guarded([&] {
    segment_ = dsm_create(sizeof(Shared), 0);
    shared_ = static_cast<Shared*>(dsm_segment_address(segment_));
    SharedFileSetInit(&shared_->files, segment_);
    pg_atomic_init_u64(&shared_->next_id, 0);
    pg_atomic_init_u64(&shared_->bytes, 0);
    shared_->peak_before_last_removal = 0;
    shared_->others = {};
    pg_atomic_init_u32(&shared_->is_abandoned, 0);
    const auto abandon = [](dsm_segment*, Datum shared) {
      pg_atomic_write_u32(&reinterpret_cast<Shared*>(DatumGetPointer(shared))->is_abandoned, 1);
    };
    on_dsm_detach(segment_, abandon, PointerGetDatum(shared_));
  });
}

TempFiles::TempFiles(dsm_handle handle) {
  guarded([&] {
    segment_ = dsm_attach(handle);
    if (segment_ == nullptr) {
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("could not map dynamic shared memory segment"));
    }
    shared_ = static_cast<Shared*>(dsm_segment_address(segment_));
    SharedFileSetAttach(&shared_->files, segment_);
  });
}

void TempFiles::close() {
  guarded([&] {
    for (const auto& entry : open_) FileClose(entry.second);
    dsm_detach(segment_);
  });
}

std::uint64_t TempFiles::peak_bytes() const {
  return std::max<std::uint64_t>(shared_->peak_before_last_removal,
                                 pg_atomic_read_u64(&shared_->bytes));
}

engine::FileId TempFiles::create() {
  const engine::FileId id = pg_atomic_fetch_add_u64(&shared_->next_id, 1);
  const std::string name = name_of(id);
  open_[id] = guarded([&] { return FileSetCreate(&shared_->files.fs, name.c_str()); });
  return id;
}

engine::FileId TempFiles::next_id() const { return pg_atomic_read_u64(&shared_->next_id); }

bool TempFiles::is_own(engine::FileId id) const {
  return shared_->others[0] == '\0' || id >> kFileNumberBits == next_id() >> kFileNumberBits;
}

File TempFiles::find(engine::FileId id) {
  if (const auto entry = open_.find(id); entry != open_.end()) return entry->second;
  const std::string name =
      is_own(id) ? name_of(id) : model::subst("%s/%s", shared_->others.data(), id);
  const File file = guarded([&] {
    if (is_own(id)) return FileSetOpen(&shared_->files.fs, name.c_str(), O_RDONLY);
    return access(name.c_str(), R_OK) == 0 ? PathNameOpenTemporaryFile(name.c_str(), O_RDONLY) : -1;
  });
  if (file >= 0) open_[id] = file;
  return file;
}

File TempFiles::get(engine::FileId id) {
  check_interrupts();
  const File file = find(id);
  if (file < 0) throw engine::DamagedFile("The file is missing.");
  return file;
}

void TempFiles::charge(File file, std::uint64_t bytes) {
  const std::uint64_t total = pg_atomic_add_fetch_u64(&shared_->bytes, static_cast<int64>(bytes));
  if (const std::optional<TempLimit> limit = temp_limit(); limit && total > limit->bytes) {
    const TempLimit exceeded = *limit;
    SPIND_ERROR(errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
                errmsg("temporary file size exceeds \"%s\" (%llukB)", exceeded.setting,
                       kilobytes(exceeded.bytes)),
                errdetail("The limit applies to all processes of a run together."),
                errhint("Raise the limit, or read less with \"tables\" or \"exclude\"."));
  }
  check_free_space(FilePathName(file), bytes, total);
}

void TempFiles::write(engine::FileId id, std::uint64_t offset, std::span<const std::byte> bytes) {
  const File file = get(id);
  charge(file, bytes.size());
  guarded([&] {
    while (!bytes.empty()) {
      CHECK_FOR_INTERRUPTS();
      const ssize_t written = file_write(file, bytes.data(), std::min(bytes.size(), kMostFileBytes),
                                         static_cast<off_t>(offset));
      if (written <= 0) {
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not write to file \"%s\": %m", FilePathName(file)));
      }
      offset += static_cast<std::uint64_t>(written);
      bytes = bytes.subspan(static_cast<std::size_t>(written));
    }
  });
}

std::size_t TempFiles::read(engine::FileId id, std::uint64_t offset, std::span<std::byte> bytes) {
  const File file = get(id);
  return guarded([&] {
    std::size_t done = 0;
    while (done < bytes.size()) {
      CHECK_FOR_INTERRUPTS();
      const ssize_t got =
          file_read(file, &bytes[done], std::min(bytes.size() - done, kMostFileBytes),
                    static_cast<off_t>(offset + done));
      // A cache's file may have been removed while the server had closed its descriptor.
      if (got < 0 && is_own(id)) {
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not read file \"%s\": %m", FilePathName(file)));
      }
      if (got <= 0) break;
      done += static_cast<std::size_t>(got);
    }
    return done;
  });
}

void TempFiles::remove(engine::FileId first, engine::FileId end) {
  shared_->peak_before_last_removal = peak_bytes();
  for (engine::FileId id = first; id < end; ++id) {
    const File file = find(id);
    if (file < 0) continue;
    open_.erase(id);
    const std::string name = name_of(id);
    guarded([&] {
      pg_atomic_sub_fetch_u64(&shared_->bytes, std::max<off_t>(0, FileSize(file)));
      FileClose(file);
      FileSetDelete(&shared_->files.fs, name.c_str(), true);
    });
  }
}

void TempFiles::check_interrupts() {
  check_for_interrupts();
  if (pg_atomic_read_u32(&shared_->is_abandoned) != 0) {
    SPIND_ERROR(errcode(ERRCODE_QUERY_CANCELED), errmsg("the run of spind has ended"));
  }
}

void TempFiles::take_unique_ids() {
  // The highest id has a meaning of its own.
  pg_atomic_write_u64(&shared_->next_id, random_seed() >> (kFileNumberBits + 1) << kFileNumberBits);
}

void TempFiles::find_others_in(const std::string& directory) {
  directory.copy(shared_->others.data(), shared_->others.size() - 1);
}

std::uint64_t TempFiles::size_of(engine::FileId id) {
  const File file = get(id);
  const off_t size = guarded([&] { return FileSize(file); });
  if (size < 0) throw engine::DamagedFile("The file is missing.");
  return size;
}

bool TempFiles::keep_in(const std::string& directory, engine::FileId id) {
  if (!is_own(id)) return true;
  const std::string from = FilePathName(get(id));
  const std::string to = model::subst("%s/%s", directory, id);
  if (std::rename(from.c_str(), to.c_str()) == 0) return true;
  if (errno != EXDEV) return false;

  // From another tablespace.
  std::error_code error;
  std::filesystem::copy_file(from, to, error);
  errno = error.value();
  return !error;
}

}  // namespace spind::pg
