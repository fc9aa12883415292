#include "core/engine/combine/codebook.h"

namespace spind::engine {
namespace {

// Each chunk's values are looked up in the list, which must not cost more than its rows do.
constexpr std::uint64_t kMostListed = 65536;
constexpr std::uint64_t kWidestRange = std::uint64_t{1} << 32;

std::optional<Codebook> codebook_for(const MergedAttribute& merged, ColumnId column) {
  // Then the values are on other servers.
  if (merged.sorted_runs.empty()) return std::nullopt;
  const Profile& profile = merged.profile;
  const bool can_list = profile.distinct <= kMostListed;
  if (profile.distinct > 0 && profile.whole_distinct == profile.distinct) {
    const Token least = whole_token(profile.whole_min);
    const std::uint64_t width = whole_token(profile.whole_max).low - least.low;
    if (width < (can_list ? 2 * profile.distinct : kWidestRange)) {
      return Codebook{column, width + 1, {}, least};
    }
  }
  if (!can_list) return std::nullopt;
  return Codebook{column, profile.distinct, merged.sorted_runs};
}

}  // namespace

Codebooks codebooks_for(std::span<const MergedAttribute> merged, const Columns& columns,
                        std::uint64_t most_codes) {
  Codebooks books;
  for (const ColumnId column : columns) {
    std::optional<Codebook> book = codebook_for(merged[column], column);
    if (!book || (most_codes /= book->size()) == 0) return {};
    books.push_back(std::move(*book));
  }
  return books;
}

std::uint64_t codes_in(const Codebooks& books) {
  std::uint64_t codes = 1;
  for (const Codebook& book : books) codes *= book.size();
  return codes;
}

}  // namespace spind::engine
