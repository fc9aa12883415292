#include "engine/sort/dictionary.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

namespace spind::engine {
namespace {

// Hashing beats sorting while its table stays in the processor's nearest caches.
constexpr std::size_t kMostHashedKeys = 4096;
constexpr std::size_t kSlotsPerKey = 4;
constexpr std::size_t kCountersPerRow = 4;
constexpr std::size_t kGlanceRows = 64;

// The least and the greatest key other than null, if they differ by less than `most`.
std::optional<KeyRange> dense_span_of(std::span<const Key> rows, std::uint64_t most) {
  const auto first =
      std::find_if(rows.begin(), rows.end(), [](Key key) { return key != kNullKey; });
  if (first == rows.end()) return KeyRange{kLowestKey, kLowestKey};
  const std::uint64_t high = first->high;
  std::uint64_t least = first->low;
  std::uint64_t greatest = first->low;
  std::size_t alike = 0;
  for (const Key key : rows) {
    // A null stands in for the first key.
    const std::uint64_t low = key.high == high ? key.low : first->low;
    alike += key.high == high ? 1 : 0;
    least = std::min(least, low);
    greatest = std::max(greatest, low);
  }
  const bool is_mixed = high == kNullKey.high ||
                        (alike < rows.size() && alike + static_cast<std::size_t>(std::count(
                                                            rows.begin(), rows.end(), kNullKey)) <
                                                    rows.size());
  if (is_mixed || greatest - least >= most) return std::nullopt;
  return KeyRange{{least, high}, {greatest, high}};
}

}  // namespace

void Dictionary::build(std::span<const Key> rows) {
  rows_ = rows.size();
  if (codes_.size() < rows_) {
    keys_.resize(rows_ + 1);
    counts_.resize(rows_ + 1);
    codes_.resize(rows_);
  }
  distinct_ = 0;
  if (rows.empty()) return;
  if (!build_by_counting(rows) && !build_by_hashing(rows)) build_by_sorting(rows);
}

// For keys that lie close together, as serial ids and dates do: one counter for each, and one more
// for null.
bool Dictionary::build_by_counting(std::span<const Key> rows) {
  const std::uint64_t most = kCountersPerRow * rows.size();
  // A glance at the first rows spares most columns the full pass.
  if (!dense_span_of(rows.first(std::min(rows.size(), kGlanceRows)), most)) return false;
  const std::optional<KeyRange> span = dense_span_of(rows, most);
  if (!span) return false;

  const Key least = span->first;
  const std::size_t null_place = span->last.low - least.low + 1;
  const auto place_of = [=](Key key) {
    return key.high == least.high ? key.low - least.low : null_place;
  };
  tallies_.assign(null_place + 1, 0);
  std::uint32_t* tallies = tallies_.data();
  for (const Key key : rows) ++tallies[place_of(key)];

  // Each tally gives way to its key's code.  Whether there is a key is often a coin toss, so this
  // writes one regardless, and then moves on or not.
  Key* keys = keys_.data();
  std::uint64_t* counts = counts_.data();
  std::size_t distinct = 0;
  for (std::size_t place = 0; place <= null_place; ++place) {
    const std::uint32_t count = std::exchange(tallies[place], static_cast<std::uint32_t>(distinct));
    keys[distinct] = {least.low + place, least.high};
    counts[distinct] = count;
    distinct += count != 0 ? 1 : 0;
  }
  keys[tallies[null_place]] = kNullKey;
  distinct_ = distinct;
  if (!wants_codes_) return true;
  std::transform(rows.begin(), rows.end(), codes_.begin(),
                 [=](Key key) { return static_cast<Code>(tallies[place_of(key)]); });
  return true;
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
  const std::span<const KeySorter::Item> order = sorter_.sort(rows);

  // Whether a key is new is often a coin toss, so this loop does not branch on it.
  Key* keys = keys_.data();
  std::uint64_t* counts = counts_.data();
  Code* codes = codes_.data();
  const bool wants_codes = wants_codes_;
  std::size_t code = 0;
  std::uint64_t count = 0;
  Key previous = rows[order[0].position];
  for (const KeySorter::Item& item : order) {
    const Key key = rows[item.position];
    const auto is_new = static_cast<std::uint64_t>(key != previous);
    code += is_new;
    count = (count & (is_new - 1)) + 1;
    keys[code] = key;
    counts[code] = count;
    if (wants_codes) codes[item.position] = static_cast<Code>(code);
    previous = key;
  }
  distinct_ = code + 1;
}

}  // namespace spind::engine
