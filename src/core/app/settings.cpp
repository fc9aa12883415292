#include "core/app/settings.h"

#include <algorithm>

#include "core/engine/model.h"
#include "core/model/relationship.h"

namespace spind::app {

engine::Tuning Settings::tuning(int workers, std::uint64_t seed) const {
  // Fewer processes run if each would get less.
  constexpr int kLeastKilobytesPerProcess = 4 * 1024;
  const int processes = std::max(1, std::min(workers + 1, work_mem_kb / kLeastKilobytesPerProcess));
  return {.seed = seed,
          .memory = static_cast<std::size_t>(work_mem_kb) * 1024 / processes,
          .processes = static_cast<unsigned>(processes),
          .min_parallel_values = static_cast<std::uint64_t>(min_parallel_values),
          .chunk_rows = static_cast<std::uint32_t>(chunk_rows),
          .fan_in = static_cast<std::uint32_t>(merge_fan_in),
          .early_stop = early_stop};
}

engine::Budgets Settings::budgets() const {
  return {.candidates = static_cast<std::uint64_t>(search_budget),
          .unary_results = static_cast<std::uint64_t>(result_budget),
          .candidate_limit = static_cast<std::uint64_t>(candidate_limit)};
}

model::Strings placeholders_in(std::string_view list) {
  model::Strings items;
  while (!list.empty() && items.size() <= engine::kMaxPlaceholders) {
    const std::size_t comma = std::min(list.find(','), list.size());
    std::string_view item = model::trimmed(list.substr(0, comma));
    list.remove_prefix(std::min(comma + 1, list.size()));
    if (item.empty()) continue;
    if (item.size() >= 2 && item.front() == '\'' && item.back() == '\'') {
      item = item.substr(1, item.size() - 2);
    }
    if (!model::contains(items, item)) items.emplace_back(item);
  }
  return items;
}

std::string fault_of_placeholders(std::string_view list) {
  if (placeholders_in(list).size() <= engine::kMaxPlaceholders) return "";
  return model::subst("The list may have at most %s values.", engine::kMaxPlaceholders);
}

}  // namespace spind::app
