// A Bloom filter over hashes.  Each sets three bits of one word, so a test touches memory once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "core/engine/token.h"

namespace spind::engine {

class BloomFilter {
 public:
  // At one byte for each hash, about one absent hash in twenty passes.
  static constexpr std::size_t kBytesPerHash = 1;
  // Filters that are used side by side should stay in the processor's cache.
  static constexpr std::size_t kCachedBytes = std::size_t{8} << 20;
  // The lowest bits of a hash choose bits, and the highest the word.
  static constexpr int kLowBitsUsed = 18;

  BloomFilter() = default;
  explicit BloomFilter(std::size_t bytes) : words_(std::max<std::size_t>(1, bytes / 8)) {}

  // A hash is 64 bits, or a token that is a fingerprint.
  template <typename Hashes>
  void insert(const Hashes& hashes) {
    visit(words_, hashes, [](std::uint64_t& word, std::uint64_t bits) { word |= bits; });
  }
  // Adds the hashes of another filter.  Returns false if that has another size.
  bool unite(const BloomFilter& other);

  template <typename Hashes>
  [[nodiscard]] std::uint64_t count_absent(const Hashes& hashes) const {
    std::uint64_t absent = 0;
    visit(words_, hashes,
          [&](std::uint64_t word, std::uint64_t bits) { absent += (word & bits) != bits ? 1 : 0; });
    return absent;
  }
  [[nodiscard]] bool may_contain(Token hash) const {
    return (words_[word_of(hash.low, words_.size())] & bits_of(hash.low)) == bits_of(hash.low);
  }

  static auto members(auto& self) { return std::tie(self.words_); }

 private:
  // How many hashes ahead a word is fetched into the cache.
  static constexpr std::size_t kLookAhead = 32;

  template <typename Words, typename Hashes, typename Action>
  static void visit(Words& all_words, const Hashes& all_hashes, Action action) {
    const std::span words(all_words);
    const std::span hashes(all_hashes);
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      if (i + kLookAhead < hashes.size()) {
        __builtin_prefetch(&words[word_of(narrow(hashes[i + kLookAhead]), words.size())]);
      }
      const std::uint64_t hash = narrow(hashes[i]);
      action(words[word_of(hash, words.size())], bits_of(hash));
    }
  }

  static std::uint64_t narrow(std::uint64_t hash) { return hash; }
  static std::uint64_t narrow(Token hash) { return hash.low; }
  static std::size_t word_of(std::uint64_t hash, std::size_t words) {
    return static_cast<std::size_t>((Uint128{hash} * words) >> 64);
  }
  static std::uint64_t bits_of(std::uint64_t hash) {
    constexpr std::uint64_t kOne = 1;
    return kOne << (hash & 63) | kOne << (hash >> 6 & 63) | kOne << (hash >> 12 & 63);
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace spind::engine
