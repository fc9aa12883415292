// A Bloom filter over keys that are already full hashes.  A key sets three bits of one word, so a
// test touches memory once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "engine/key.h"

namespace spind::engine {

class BloomFilter {
 public:
  // At one byte for each key, about one absent key in twenty passes.
  static constexpr std::size_t kBytesPerKey = 1;

  BloomFilter() = default;
  explicit BloomFilter(std::size_t bytes) : words_(std::max<std::size_t>(1, bytes / 8)) {}

  void insert(std::span<const Key> hashes);
  // Adds the keys of another filter.  Returns false if that has another size.
  bool unite(const BloomFilter& other);
  [[nodiscard]] std::uint64_t count_absent(std::span<const Key> hashes) const;
  [[nodiscard]] bool may_contain(Key hash) const {
    return (words_[word_of(hash, words_.size())] & bits_of(hash)) == bits_of(hash);
  }

  static auto members(auto& self) { return std::tie(self.words_); }

 private:
  template <typename Word, typename Action>
  static void for_each_word(std::span<Word> words, std::span<const Key> hashes, Action action);

  static std::size_t word_of(Key hash, std::size_t words) {
    return static_cast<std::size_t>((Uint128{hash.low} * words) >> 64);
  }
  static std::uint64_t bits_of(Key hash) {
    constexpr std::uint64_t kOne = 1;
    return kOne << (hash.low & 63) | kOne << (hash.low >> 6 & 63) | kOne << (hash.low >> 12 & 63);
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace spind::engine
