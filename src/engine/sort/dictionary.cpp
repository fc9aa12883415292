#include "engine/sort/dictionary.h"

#include <algorithm>
#include <bit>

namespace spind::engine {
namespace {

// Hashing beats sorting while its table stays in the processor's nearest caches.
constexpr std::size_t kMostHashedKeys = 4096;
constexpr std::size_t kSlotsPerKey = 4;

}  // namespace

void Dictionary::build(std::span<const Key> rows) {
  rows_ = rows.size();
  if (codes_.size() < rows_) {
    keys_.resize(rows_);
    counts_.resize(rows_);
    codes_.resize(rows_);
  }
  if (!build_by_hashing(rows)) build_by_sorting(rows);
}

bool Dictionary::build_by_hashing(std::span<const Key> rows) {
  const std::size_t most = std::min(kMostHashedKeys, rows.size() / 4);
  if (most == 0) return false;
  slots_.assign(std::bit_ceil(most * kSlotsPerKey), 0);
  seen_.resize(most);
  const std::size_t mask = slots_.size() - 1;
  const int shift = std::countl_zero(std::uint64_t{mask});

  std::size_t distinct = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Key key = rows[row];
    std::size_t slot = scatter(key) >> shift;
    while (slots_[slot] != 0 && seen_[slots_[slot] - 1U] != key) slot = (slot + 1) & mask;
    if (slots_[slot] == 0) {
      if (distinct == most) return false;
      seen_[distinct++] = key;
      slots_[slot] = static_cast<Code>(distinct);
    }
    codes_[row] = static_cast<Code>(slots_[slot] - 1);
  }

  distinct_ = distinct;
  ranks_.resize(distinct);
  Code rank = 0;
  for (const KeySorter::Item& item : sorter_.sort({seen_.data(), distinct})) {
    keys_[rank] = seen_[item.position];
    counts_[rank] = 0;
    ranks_[item.position] = rank++;
  }
  for (Code& code : std::span(codes_).first(rows.size())) {
    code = ranks_[code];
    ++counts_[code];
  }
  return true;
}

void Dictionary::build_by_sorting(std::span<const Key> rows) {
  distinct_ = 0;
  if (rows.empty()) return;
  const std::span<const KeySorter::Item> order = sorter_.sort(rows);

  // Whether a key is new is often a coin toss, so this loop does not branch on it.
  std::size_t code = 0;
  std::uint64_t count = 0;
  Key previous = rows[order[0].position];
  for (const KeySorter::Item& item : order) {
    const Key key = rows[item.position];
    const auto is_new = static_cast<std::uint64_t>(key != previous);
    code += is_new;
    count = (count & (is_new - 1)) + 1;
    keys_[code] = key;
    counts_[code] = count;
    codes_[item.position] = static_cast<Code>(code);
    previous = key;
  }
  distinct_ = code + 1;
}

}  // namespace spind::engine
