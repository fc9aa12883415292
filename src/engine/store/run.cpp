#include "engine/store/run.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/errors.h"
#include "engine/store/block.h"
#include "engine/store/pack.h"

namespace spind::engine {
namespace {

constexpr std::size_t kMaxFences = 256;
using BlockSize = std::uint32_t;
constexpr BlockSize kLargestBlock = BlockSize{1} << 20;

void append_size(Spool& spool, std::size_t size) {
  const auto narrow = static_cast<BlockSize>(size);
  spool.append_unchecked(std::as_bytes(std::span(&narrow, 1)));
}

}  // namespace

std::vector<Fence> load_fences(Storage& storage, const Run& run) {
  if (run.fences.size == 0) return {};
  return load<std::vector<Fence>>(storage, run.fences);
}

void RunWriter::append(std::span<const Key> keys, std::span<const std::uint64_t> counts) {
  while (!keys.empty()) {
    const std::size_t taken = std::min(keys.size(), block_records_ - pending_keys_.size());
    if (taken == block_records_) {
      write_block(keys.first(taken), counts.first(taken));
    } else {
      pending_keys_.insert(pending_keys_.end(), keys.data(), keys.data() + taken);
      pending_counts_.insert(pending_counts_.end(), counts.data(), counts.data() + taken);
      if (pending_keys_.size() == block_records_) write_pending();
    }
    keys = keys.subspan(taken);
    counts = counts.subspan(taken);
  }
}

Run RunWriter::finish() {
  if (!pending_keys_.empty()) write_pending();
  if (blocks_ > 0) append_size(spool_, 0);
  if (blocks_ > 1) run_.fences = save(spool_, fences_);
  fences_.clear();
  blocks_ = 0;
  blocks_per_fence_ = 1;
  return std::exchange(run_, {});
}

void RunWriter::write_pending() {
  write_block(pending_keys_, pending_counts_);
  pending_keys_.clear();
  pending_counts_.clear();
}

void RunWriter::write_block(std::span<const Key> keys, std::span<const std::uint64_t> counts) {
  encode_block(keys, counts, encoded_);
  if (blocks_ > 0) append_size(spool_, encoded_.size());
  run_.last_block = spool_.append_record(encoded_);
  if (blocks_ == 0) {
    run_.first_block = run_.last_block;
    run_.keys.first = keys.front();
    run_.sample = keys[(scatter({run_.first_block.offset, 0}) >> 32) % keys.size()];
  }
  run_.keys.last = keys.back();
  run_.records += keys.size();
  if (blocks_ % blocks_per_fence_ == 0) add_fence({keys.front(), run_.last_block});
  ++blocks_;
}

void RunWriter::add_fence(const Fence& fence) {
  if (fences_.size() == kMaxFences) {
    for (std::size_t i = 0; i < kMaxFences / 2; ++i) fences_[i] = fences_[2 * i];
    fences_.resize(kMaxFences / 2);
    blocks_per_fence_ *= 2;
  }
  fences_.push_back(fence);
}

RunCursor::RunCursor(Storage& storage, Bytes& scratch, const Run& run, const KeyRange& range,
                     std::size_t slice)
    : storage_(&storage),
      scratch_(&scratch),
      run_(run),
      unread_(range),
      slice_(slice),
      block_(run.first_block),
      exhausted_(run.records == 0) {
  if (run.keys.first < range.first || range.last < run.keys.first) jump_to(range.first);
}

void RunCursor::look_ahead(std::size_t records) {
  if (keys().size() >= records || exhausted_) return;
  keys_.remove_prefix(head_);
  counts_.remove_prefix(head_);
  head_ = 0;
  const std::size_t most = std::min<std::uint64_t>(records + slice_, run_.records);
  keys_.reserve(most);
  counts_.reserve(most);
  while (keys_.size() < records && !exhausted_) read_slice();
}

void RunCursor::seek(Key key) {
  const std::span<const Key> buffered = keys();
  advance(static_cast<std::size_t>(std::lower_bound(buffered.begin(), buffered.end(), key) -
                                   buffered.begin()));
  if (keys().empty() && unread_.first < key) jump_to(key);
}

void RunCursor::jump_to(Key key) {
  unread_.first = key;
  if (unread_.last < key || !run_.keys.overlaps(unread_)) exhausted_ = true;
  if (exhausted_) return;
  for (const Fence& fence : load_fences(*storage_, run_)) {
    if (fence.first <= key && fence.block.offset > block_.offset) block_ = fence.block;
  }
}

void RunCursor::read_slice() {
  BlockSize next_size = 0;
  const Block block(read_record(*storage_, block_, *scratch_, sizeof next_size));
  const std::size_t first = block.lower_bound(unread_.first);
  const std::size_t taken = std::min(slice_, block.records() - first);
  if (taken > 0) {
    const std::size_t held = keys_.size();
    keys_.resize(held + taken);
    counts_.resize(held + taken);
    block.decode(first, taken, &keys_[held], &counts_[held]);
    if (unread_.last <= keys_.end()[-1]) {
      keys_.resize(static_cast<std::size_t>(
          std::upper_bound(keys_.begin(), keys_.end(), unread_.last) - keys_.begin()));
      counts_.resize(keys_.size());
      exhausted_ = true;
      return;
    }
    unread_.first = key_of_number(keys_.end()[-1].number() + 1);
  }
  if (first + taken < block.records()) return;

  exhausted_ = block_.offset == run_.last_block.offset;
  std::memcpy(&next_size, scratch_->data() + scratch_->size() - sizeof next_size, sizeof next_size);
  if (next_size > kLargestBlock) throw DamagedFile("A block's size is out of range.");
  block_ = {block_.file, block_.end() + sizeof next_size, next_size};
}

}  // namespace spind::engine
