// Temporary files, as the engine sees them.
//
// A file is written once, by the process that created it, and then read by any process.  It holds
// records: some bytes and a checksum of them, which also covers where they belong.  They are
// in native byte order and carry no version; a cache that keeps some has one for them all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace spind::engine {

using Bytes = std::vector<std::byte>;
using FileId = std::uint64_t;

class Storage {
 public:
  virtual ~Storage() = default;

  // Ids ascend, across all processes.
  virtual FileId create() = 0;
  [[nodiscard]] virtual FileId next_id() const = 0;
  virtual void write(FileId file, std::uint64_t offset, std::span<const std::byte> bytes) = 0;
  // Returns the bytes read, which are fewer than asked only at the end of the file.
  virtual std::size_t read(FileId file, std::uint64_t offset, std::span<std::byte> bytes) = 0;
  // Removes those of the files from first up to end that still exist.
  virtual void remove(FileId first, FileId end) = 0;
};

// Where a record lies.  The size is that of its bytes, without the checksum.
struct Extent {
  FileId file = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  [[nodiscard]] std::uint64_t end() const { return offset + size + sizeof(std::uint64_t); }
};

// Reads and verifies a record, and with it `following` bytes that lie after it, which are left at
// the end of the buffer.  The result points into the buffer.  Throws DamagedFile.
std::span<const std::byte> read_record(Storage& storage, const Extent& extent, Bytes& buffer,
                                       std::size_t following = 0);

// Appends records to a file of its own.  They can be read after flush().
class Spool {
 public:
  explicit Spool(Storage& storage) : storage_(storage) {}

  Extent append_record(std::span<const std::byte> bytes);
  // Bytes with no checksum, for a reader that can verify them in another way.
  void append_unchecked(std::span<const std::byte> bytes);
  void flush();
  // Returns the whole file, which is empty if nothing was appended.  What follows goes to another.
  Extent finish_file();

 private:
  FileId file();

  Storage& storage_;
  std::optional<FileId> file_;
  std::uint64_t flushed_ = 0;
  Bytes buffer_;
};

}  // namespace spind::engine
