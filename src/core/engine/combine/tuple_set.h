// An exact set of tuple tokens, which are uniform enough to pick their own slots.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/engine/token.h"

namespace spind::engine {

class TupleSet {
 public:
  // Empties the set, and makes room for this many tokens.
  void reset(std::size_t most) {
    slots_.assign(std::bit_ceil(kSlotsPerToken * most + 1), 0);
    if (tokens_.size() <= most) tokens_.resize(most + 1);
    size_ = 0;
  }

  // Returns whether the token is new.
  bool insert(Token token) {
    std::uint32_t& slot = slots_[find(token)];
    if (slot != 0) return false;
    slot = ++size_;
    tokens_[slot] = token;
    return true;
  }

  // From 1, in the order of insertion; 0 if it is absent.
  [[nodiscard]] std::uint32_t number_of(Token token) const { return slots_[find(token)]; }
  void prefetch(Token token) const { __builtin_prefetch(&slots_[token.low & (slots_.size() - 1)]); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t kSlotsPerToken = 4;

  [[nodiscard]] std::size_t find(Token token) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = token.low & mask;
    while (slots_[slot] != 0 && tokens_[slots_[slot]] != token) slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<std::uint32_t> slots_;
  std::vector<Token> tokens_;  // from index 1
  std::uint32_t size_ = 0;
};

}  // namespace spind::engine
