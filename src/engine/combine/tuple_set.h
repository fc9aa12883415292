// An exact set of tuple keys, which are uniform enough to pick their own slots.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/key.h"

namespace spind::engine {

class TupleSet {
 public:
  // Empties the set, and makes room for this many keys.
  void reset(std::size_t most) {
    slots_.assign(std::bit_ceil(kSlotsPerKey * most + 1), 0);
    if (keys_.size() <= most) keys_.resize(most + 1);
    size_ = 0;
  }

  // Returns whether the key is new.
  bool insert(Key key) {
    std::uint32_t& slot = slots_[find(key)];
    if (slot != 0) return false;
    slot = ++size_;
    keys_[slot] = key;
    return true;
  }

  [[nodiscard]] bool contains(Key key) const { return slots_[find(key)] != 0; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t kSlotsPerKey = 4;

  [[nodiscard]] std::size_t find(Key key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = key.low & mask;
    while (slots_[slot] != 0 && keys_[slots_[slot]] != key) slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<std::uint32_t> slots_;
  std::vector<Key> keys_;  // from index 1
  std::uint32_t size_ = 0;
};

}  // namespace spind::engine
