// Remembers in which chunk each hash was seen, in under six bytes a hash.
//
// A slot holds some bits of the hash and the chunk's number.  So it never overlooks a hash that
// repeats, and about once in a billion rows it names a chunk that has only a similar one.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "core/engine/token.h"

namespace spind::engine {

class Sightings {
  using Slot = std::uint32_t;
  static constexpr std::size_t kSlots = 8;

 public:
  static constexpr std::size_t kBytesPerHash = 6;

  struct alignas(kSlots * sizeof(Slot)) Bucket {
    std::array<Slot, kSlots> slots;

    // To move all up is faster than to find the free one, on which the next hash would wait.  One
    // copy of all would go through the stack.
    void push(Slot slot) {
      std::array<Uint128, 2> halves{};
      std::memcpy(&halves[0], &slots[0], sizeof(Uint128));
      std::memcpy(&halves[1], &slots[kSlots / 2 - 1], sizeof(Uint128));
      std::memcpy(&slots[kSlots / 2], &halves[1], sizeof(Uint128));
      std::memcpy(&slots[1], &halves[0], sizeof(Uint128));
      slots[0] = slot;
    }
  };

  static std::size_t buckets_for(std::uint64_t hashes) {
    return hashes * kBytesPerHash / sizeof(Bucket) + 1;
  }

  Sightings() = default;
  Sightings(std::span<Bucket> memory, std::size_t chunks)
      : buckets_(memory),
        chunk_mask_(std::bit_ceil(static_cast<Slot>(chunks) + 1) - 1),
        room_(memory.size() * kSlots) {
    std::memset(memory.data(), 0, memory.size_bytes());
  }

  [[nodiscard]] bool has_room_for(std::size_t hashes) const { return hashes <= room_; }

  // Asks `repeats(place, chunk)` about each hash that an earlier chunk, or this one, seems to have.
  // Stops when that is true, and returns whether it was.
  template <typename Test>
  bool add(std::span<const std::uint64_t> hashes, std::size_t chunk, Test repeats) {
    room_ -= hashes.size();
    const std::span buckets(buckets_);
    const Slot mask = chunk_mask_;
    const auto home_of = [&](std::size_t place) {
      return static_cast<std::size_t>((Uint128{hashes[place]} * buckets.size()) >> 64);
    };
    for (std::size_t place = 0; place < hashes.size(); ++place) {
      if (place + kLookAhead < hashes.size())
        __builtin_prefetch(&buckets[home_of(place + kLookAhead)]);
      const Slot mark = static_cast<Slot>(hashes[place]) & ~mask;
      for (std::size_t at = home_of(place);; at = at + 1 == buckets.size() ? 0 : at + 1) {
        auto& slots = buckets[at].slots;
        Slot alike = 0;
        for (const Slot slot : slots) alike |= (slot & ~mask) == mark ? ~Slot{0} : 0;
        if (alike != 0) [[unlikely]] {
          for (const Slot slot : slots) {
            if (slot != 0 && (slot & ~mask) == mark && repeats(place, (slot & mask) - 1))
              return true;
          }
        }
        if (slots.back() != 0) continue;
        buckets[at].push(mark | static_cast<Slot>(chunk + 1));
        break;
      }
    }
    return false;
  }

 private:
  static constexpr std::size_t kLookAhead = 32;

  std::span<Bucket> buckets_;
  Slot chunk_mask_ = 0;
  std::size_t room_ = 0;
};

}  // namespace spind::engine
