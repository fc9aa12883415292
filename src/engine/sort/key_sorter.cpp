#include "engine/sort/key_sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace spind::engine {
namespace {

using Item = KeySorter::Item;

constexpr std::size_t kInsertionSortItems = 24;
constexpr unsigned kMaxDigitBits = 11;

unsigned bit_width(Uint128 number) {
  const Key words = key_of_number(number);
  return static_cast<unsigned>(words.high != 0 ? 64 + std::bit_width(words.high)
                                               : std::bit_width(words.low));
}

void insertion_sort(const Key* keys, std::span<Item> items) {
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Item item = items[i];
    const Key key = keys[item.position];
    std::size_t hole = i;
    for (; hole > 0 && key < keys[items[hole - 1].position]; --hole) items[hole] = items[hole - 1];
    items[hole] = item;
  }
}

}  // namespace

std::span<const Item> KeySorter::sort(std::span<const Key> keys) {
  if (items_.size() < keys.size()) {
    items_.resize(keys.size());
    spare_.resize(keys.size());
  }
  const std::span<Item> items(items_.data(), keys.size());
  for (std::uint32_t i = 0; i < items.size(); ++i) items[i].position = i;
  if (!std::is_sorted(keys.begin(), keys.end())) sort_part(keys.data(), items);
  return items;
}

// Each round settles at least eight of 128 bits, which bounds the recursion.
void KeySorter::sort_part(const Key* keys, std::span<Item> items) {  // NOLINT(misc-no-recursion)
  if (items.size() <= kInsertionSortItems) return insertion_sort(keys, items);

  Uint128 least = kNullKey.number();
  Uint128 greatest = 0;
  for (const Item& item : items) {
    const Uint128 number = keys[item.position].number();
    least = std::min(least, number);
    greatest = std::max(greatest, number);
  }
  const unsigned differing = bit_width(greatest - least);
  if (differing == 0) return;
  const unsigned digit_bits = std::min(kMaxDigitBits, bit_width(items.size()));
  const unsigned bits = std::min(differing, 2 * digit_bits);
  const unsigned shift = differing - bits;
  for (Item& item : items) {
    item.prefix = static_cast<std::uint32_t>((keys[item.position].number() - least) >> shift);
  }
  sort_by_prefix(items, bits);
  if (shift == 0) return;

  for (std::size_t first = 0; first + 1 < items.size();) {
    std::size_t end = first + 1;
    while (end < items.size() && items[end].prefix == items[first].prefix) ++end;
    if (end - first > 1) sort_part(keys, items.subspan(first, end - first));
    first = end;
  }
}

void KeySorter::sort_by_prefix(std::span<Item> items, unsigned bits) {
  const unsigned digit_bits = (bits + 1) / 2;
  const std::uint32_t digits = std::uint32_t{1} << digit_bits;
  const std::uint32_t mask = digits - 1;
  std::array<std::uint32_t, std::size_t{2} << kMaxDigitBits> starts;  // NOLINT(*-member-init)
  std::uint32_t* lower = starts.data();
  std::uint32_t* upper = lower + digits;
  std::fill_n(lower, 2 * digits, 0);
  for (const Item& item : items) {
    ++lower[item.prefix & mask];
    ++upper[item.prefix >> digit_bits];
  }
  std::exclusive_scan(lower, lower + digits, lower, 0U);
  std::exclusive_scan(upper, upper + digits, upper, 0U);

  const std::span<Item> spare(spare_.data(), items.size());
  for (const Item item : items) spare[lower[item.prefix & mask]++] = item;
  for (const Item item : spare) items[upper[item.prefix >> digit_bits]++] = item;
}

}  // namespace spind::engine
