#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spind::bench {

// SplitMix64.  Unlike the standard distributions, it gives the same data on every platform.
class Random {
 public:
  // Each row has a stream of its own, so an order and its lines can be generated twice.
  Random(uint64_t table, uint64_t row) : state_((table << 56) + row) { state_ = next(); }

  // Both bounds are included.
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(next() % static_cast<uint64_t>(high - low + 1));
  }

  template <size_t N>
  std::string_view one_of(const std::array<const char*, N>& choices) {
    return choices[between(0, N - 1)];
  }

 private:
  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace spind::bench
