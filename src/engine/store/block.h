// A block: some ascending keys with their counts, each as narrow as the block allows.
//
//   | first key | last key | records | key width | count width | keys | counts |
//
// If all keys share their high word they are stored as their distance from the first, in 1, 2, 4
// or 8 bytes; otherwise whole, in 16.  Counts take 1, 2, 4 or 8 bytes, or none if all are 1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/key.h"
#include "engine/store/storage.h"

namespace spind::engine {

struct BlockHeader {
  Key first;
  Key last;
  std::uint32_t records;
  std::uint16_t key_width;
  std::uint16_t count_width;
};

// The keys must not be empty.
void encode_block(std::span<const Key> keys, std::span<const std::uint64_t> counts, Bytes& out);

// A view of an encoded block, valid as long as its bytes are.
class Block {
 public:
  // Throws DamagedFile.
  explicit Block(std::span<const std::byte> bytes);

  [[nodiscard]] std::size_t records() const { return header_.records; }
  // The number of keys that are less than this one.
  [[nodiscard]] std::size_t lower_bound(Key key) const;
  void decode(std::size_t first, std::size_t records, Key* keys, std::uint64_t* counts) const;

 private:
  void decode_keys(std::size_t first, std::size_t records, Key* keys) const;

  BlockHeader header_{};
  const std::byte* keys_ = nullptr;
  const std::byte* counts_ = nullptr;
};

}  // namespace spind::engine
