#include "engine/sort/profile.h"

#include <algorithm>

namespace spind::engine {

void add_keys(Profile& profile, std::span<const Key> keys, std::span<const std::uint64_t> counts,
              std::span<const Key> placeholders) {
  Profile added;
  if (!keys.empty() && keys.back() == kNullKey) {
    added.null_rows = counts.back();
    keys = keys.first(keys.size() - 1);
  }
  added.distinct = keys.size();
  for (const std::uint64_t count : counts.first(keys.size())) {
    added.rows += count;
    added.commonest_rows = std::max(added.commonest_rows, count);
  }

  const std::span<const Key> wholes(keys.begin(),
                                    std::partition_point(keys.begin(), keys.end(), is_whole));
  if (!wholes.empty()) {
    added.whole_distinct = wholes.size();
    added.whole_min = whole_value(wholes.front());
    added.whole_max = whole_value(wholes.back());
    for (const Key key : wholes) added.whole_sum += whole_value(key);
  }

  for (std::size_t i = 0; i < placeholders.size(); ++i) {
    const auto found = std::lower_bound(keys.begin(), keys.end(), placeholders[i]);
    if (found != keys.end() && *found == placeholders[i]) {
      added.placeholder_rows.at(i) = counts[static_cast<std::size_t>(found - keys.begin())];
    }
  }
  add_profile(profile, added);
}

void add_profile(Profile& profile, const Profile& other) {
  profile.rows += other.rows;
  profile.null_rows += other.null_rows;
  profile.distinct += other.distinct;
  profile.commonest_rows = std::max(profile.commonest_rows, other.commonest_rows);
  profile.whole_distinct += other.whole_distinct;
  profile.whole_min = std::min(profile.whole_min, other.whole_min);
  profile.whole_max = std::max(profile.whole_max, other.whole_max);
  profile.whole_sum += other.whole_sum;
  for (std::size_t i = 0; i < kMaxPlaceholders; ++i) {
    profile.placeholder_rows[i] += other.placeholder_rows[i];
  }
}

}  // namespace spind::engine
