// Keeps the values of a column that has few, so that a condition can name one.  Most tokens of text
// are fingerprints, and the table is not read again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/files/storage.h"
#include "core/engine/token_maker.h"

namespace spind::app {

// The server calls this from its executor, so only save_spellings() throws.
class Speller {
 public:
  // Whether the token is new, and the column still has few.  If so, add() must follow.
  [[nodiscard]] bool wants(engine::Token token) const {
    return !has_too_many_ && (slots_.empty() || slots_[slot_of(token)] == 0);
  }
  void add(engine::Token token, std::string_view text) noexcept;
  void add(engine::Token token, const engine::Uuid& uuid) noexcept;

  // For Chunk::spellings, with one speller for each column.
  friend engine::Extent save_spellings(engine::Spool& spool, std::span<const Speller> spellers);

 private:
  static constexpr std::size_t kSlots = 2048;

  // The slot that has the token, or else is free for it.
  [[nodiscard]] std::size_t slot_of(engine::Token token) const {
    std::size_t slot = token.low % kSlots;
    while (slots_[slot] != 0 && tokens_[slots_[slot] - 1] != token) slot = (slot + 1) % kSlots;
    return slot;
  }

  bool has_too_many_ = false;
  bool lacked_memory_ = false;
  // The tokens seen, and a hash table of their indexes plus one.
  std::vector<engine::Token> tokens_;
  std::vector<std::uint16_t> slots_;
  std::string texts_;
};

engine::Extent save_spellings(engine::Spool& spool, std::span<const Speller> spellers);

}  // namespace spind::app
