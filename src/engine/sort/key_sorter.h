// A stable radix sort for keys.
//
// It sorts eight-byte items, not keys: the leading bits in which the keys differ, and a position.
// That settles dense integers outright and nearly all fingerprints.  Keys that agree in those bits
// are then sorted among themselves in the same way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/key.h"

namespace spind::engine {

class KeySorter {
 public:
  struct Item {
    std::uint32_t position;
    std::uint32_t prefix;
  };

  // Returns the positions of the keys in ascending order of key.  Valid until the next call.
  std::span<const Item> sort(std::span<const Key> keys);

 private:
  void sort_part(const Key* keys, std::span<Item> items);
  void sort_by_prefix(std::span<Item> items, unsigned bits);

  std::vector<Item> items_;
  std::vector<Item> spare_;
};

}  // namespace spind::engine
