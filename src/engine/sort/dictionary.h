// Removes the duplicates from one column of one chunk.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/key.h"
#include "engine/sort/key_sorter.h"

namespace spind::engine {

// A row's place in its chunk's dictionary.
using Code = std::uint16_t;

class Dictionary {
 public:
  explicit Dictionary(bool wants_codes) : wants_codes_(wants_codes) {}

  // Takes at most kMaxChunkRows rows.  Replaces what an earlier call built.
  void build(std::span<const Key> rows);

  // The distinct keys in ascending order, how often each occurs, and, if wanted, which one
  // each row holds.
  [[nodiscard]] std::span<const Key> keys() const { return {keys_.data(), distinct_}; }
  [[nodiscard]] std::span<const std::uint64_t> counts() const {
    return {counts_.data(), distinct_};
  }
  [[nodiscard]] std::span<const Code> codes() const { return {codes_.data(), rows_}; }

 private:
  bool build_by_counting(std::span<const Key> rows);
  bool build_by_hashing(std::span<const Key> rows);
  void build_by_sorting(std::span<const Key> rows);

  bool wants_codes_;
  std::size_t rows_ = 0;
  std::size_t distinct_ = 0;
  std::vector<Key> keys_;
  std::vector<std::uint64_t> counts_;
  std::vector<Code> codes_;
  KeySorter sorter_;
  std::vector<std::uint32_t> tallies_;
  // For hashing: keys in order of first appearance, and slots that hold their index plus one.
  std::vector<Key> seen_;
  std::vector<Code> slots_;
  std::vector<Code> ranks_;
};

}  // namespace spind::engine
