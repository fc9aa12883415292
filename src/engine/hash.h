// XXH3, the only hash function that results depend on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/key.h"

namespace spind::engine {

Key fingerprint(const void* data, std::size_t size, std::uint64_t seed);

// out[i] is a full 128-bit hash of keys[i].
void hash_keys(std::span<const Key> keys, std::uint64_t seed, Key* out);

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed);

// XXH3_64bits, for processors that have AVX2.
std::uint64_t xxh3_with_avx2(const void* data, std::size_t size);

// Derives unrelated seeds from one.
std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t purpose);

}  // namespace spind::engine
