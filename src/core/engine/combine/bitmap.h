// An exact set of small numbers.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace spind::engine {

class Bitmap {
 public:
  // For the numbers below this.
  explicit Bitmap(std::uint64_t end) : words_(end / 64 + 1) {}

  void insert(std::span<const std::uint64_t> numbers) {
    std::uint64_t* words = words_.data();
    const auto bit_of = [](std::uint64_t number) { return std::uint64_t{1} << number % 64; };
    if (words_.size() > kFewWords) {
      for (const std::uint64_t number : numbers) words[number / 64] |= bit_of(number);
      return;
    }
    for (const std::uint64_t number : numbers) {
      if ((words[number / 64] & bit_of(number)) == 0) words[number / 64] |= bit_of(number);
    }
  }
  [[nodiscard]] std::uint64_t count_absent(std::span<const std::uint64_t> numbers) const {
    std::uint64_t absent = numbers.size();
    for (const std::uint64_t number : numbers) absent -= words_[number / 64] >> number % 64 & 1;
    return absent;
  }
  [[nodiscard]] std::uint64_t size() const {
    std::uint64_t size = 0;
    for (const std::uint64_t word : words_) size += std::popcount(word);
    return size;
  }

 private:
  // So few are soon full, and each write to one would wait for the last.
  static constexpr std::size_t kFewWords = 4096;

  std::vector<std::uint64_t> words_;
};

}  // namespace spind::engine
