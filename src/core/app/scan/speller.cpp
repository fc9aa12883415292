#include "core/app/scan/speller.h"

#include "core/engine/files/pack.h"
#include "core/engine/sort/chunk.h"
#include "core/engine/subsets.h"

namespace spind::app {

void Speller::add(engine::Token token, std::string_view text) noexcept {
  static_assert(kSlots >= 2 * engine::kMostSpelledValues);
  has_too_many_ = tokens_.size() == engine::kMostSpelledValues;
  if (has_too_many_) return;
  try {
    slots_.resize(kSlots);
    tokens_.push_back(token);
    slots_[slot_of(token)] = static_cast<std::uint16_t>(tokens_.size());
    if (text.size() <= engine::kLongestSpelling) texts_.append(text) += '\0';
  } catch (const std::bad_alloc&) {
    has_too_many_ = lacked_memory_ = true;
  }
}

void Speller::add(engine::Token token, const engine::Uuid& uuid) noexcept {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::array<char, engine::TokenMaker::kUuidLength> text{};
  std::size_t at = 0;
  for (std::size_t i = 0; i < uuid.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text[at++] = '-';
    text[at++] = kDigits[uuid[i] / 16];
    text[at++] = kDigits[uuid[i] % 16];
  }
  add(token, std::string_view(text.data(), text.size()));
}

engine::Extent save_spellings(engine::Spool& spool, std::span<const Speller> spellers) {
  engine::Spellings spellings;
  for (const Speller& speller : spellers) {
    if (speller.lacked_memory_) throw std::bad_alloc();
    spellings.push_back(speller.has_too_many_ ? "" : speller.texts_);
  }
  while (!spellings.empty() && spellings.back().empty()) spellings.pop_back();
  return spellings.empty() ? engine::Extent{} : save(spool, spellings);
}

}  // namespace spind::app
