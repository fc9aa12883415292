#include "core/engine/files/storage.h"

#include <cstring>
#include <utility>

#include "core/engine/errors.h"
#include "core/engine/hash.h"

namespace spind::engine {
namespace {

constexpr std::size_t kSpoolBytes = std::size_t{128} << 10;

std::uint64_t checksum_at(const Extent& extent, std::span<const std::byte> bytes) {
  return checksum(bytes, derive_seed(extent.file, extent.offset));
}

}  // namespace

std::span<const std::byte> read_record(Storage& storage, const Extent& extent, Bytes& buffer,
                                       std::size_t following) {
  std::uint64_t stored = 0;
  buffer.resize(extent.size + sizeof stored + following);
  if (storage.read(extent.file, extent.offset, buffer) != buffer.size()) {
    throw DamagedFile("The file is shorter than it was written.");
  }
  const std::span<const std::byte> bytes(buffer.data(), extent.size);
  std::memcpy(&stored, buffer.data() + extent.size, sizeof stored);
  if (stored != checksum_at(extent, bytes)) throw DamagedFile("A checksum does not match.");
  return bytes;
}

FileId Spool::file() {
  if (!file_) file_ = storage_.create();
  return *file_;
}

Extent Spool::append_record(std::span<const std::byte> bytes) {
  const Extent extent{file(), flushed_ + buffer_.size(), bytes.size()};
  const std::uint64_t sum = checksum_at(extent, bytes);
  append_unchecked(bytes);
  append_unchecked(std::as_bytes(std::span(&sum, 1)));
  return extent;
}

void Spool::append_unchecked(std::span<const std::byte> bytes) {
  if (buffer_.size() + bytes.size() > kSpoolBytes) flush();
  if (bytes.size() > kSpoolBytes) {
    storage_.write(file(), flushed_, bytes);
    flushed_ += bytes.size();
  } else {
    buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
  }
}

void Spool::flush() {
  if (buffer_.empty()) return;
  storage_.write(file(), flushed_, buffer_);
  flushed_ += buffer_.size();
  buffer_.clear();
}

Extent Spool::finish_file() {
  flush();
  return {std::exchange(file_, {}).value_or(0), 0, std::exchange(flushed_, 0)};
}

}  // namespace spind::engine
