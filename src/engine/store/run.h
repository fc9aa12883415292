// A run: distinct keys in ascending order, each with a count.
//
//   | block | size of next | block | size of next | ... | block | 0 | fences |
//
// Each block is a record.  The sizes between them let a cursor fetch a block with one read; a
// wrong one fails the next block's checksum.  The fences locate evenly spaced blocks.  They serve
// as an index and as a sample of the keys, and their number is bounded however long the run is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/buffer.h"
#include "engine/key.h"
#include "engine/store/storage.h"

namespace spind::engine {

struct Run {
  std::uint64_t records = 0;
  KeyRange keys;
  // Some key of the first block, which stands for a run that has no fences.
  Key sample{};
  Extent first_block;
  Extent last_block;
  // Empty for a run of one block.
  Extent fences;
};

struct Fence {
  Key first;
  Extent block;
};

std::vector<Fence> load_fences(Storage& storage, const Run& run);

// Writes runs, one after another.  Nothing else may use the spool while one is unfinished.
class RunWriter {
 public:
  RunWriter(Spool& spool, std::uint32_t block_records)
      : spool_(spool), block_records_(block_records) {}

  void append(std::span<const Key> keys, std::span<const std::uint64_t> counts);
  Run finish();

 private:
  void write_block(std::span<const Key> keys, std::span<const std::uint64_t> counts);
  void write_pending();
  void add_fence(const Fence& fence);

  Spool& spool_;
  std::size_t block_records_;
  Run run_;
  std::vector<Key> pending_keys_;
  std::vector<std::uint64_t> pending_counts_;
  Bytes encoded_;
  std::vector<Fence> fences_;
  std::uint64_t blocks_ = 0;
  std::uint64_t blocks_per_fence_ = 1;
};

// Reads the part of a run that lies in a key range.
class RunCursor {
 public:
  // Decodes up to `slice` records at a time; thousands of cursors can share little memory by
  // reading each block more than once.  `scratch` may be shared too.
  RunCursor(Storage& storage, Bytes& scratch, const Run& run, const KeyRange& range,
            std::size_t slice);

  // Buffers at least this many records, or all that are left.
  void look_ahead(std::size_t records);
  [[nodiscard]] std::span<const Key> keys() const { return std::span(keys_).subspan(head_); }
  [[nodiscard]] std::span<const std::uint64_t> counts() const {
    return std::span(counts_).subspan(head_);
  }
  void advance(std::size_t records) { head_ += records; }
  // Passes over all keys that are less than this one.
  void seek(Key key);

 private:
  void jump_to(Key key);
  void read_slice();

  Storage* storage_;
  Bytes* scratch_;
  Run run_;
  KeyRange unread_;
  std::size_t slice_;
  Extent block_;
  bool exhausted_;
  Buffer<Key> keys_;
  Buffer<std::uint64_t> counts_;
  std::size_t head_ = 0;
};

}  // namespace spind::engine
