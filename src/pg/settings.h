// The spind.* settings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/options.h"

namespace spind::pg {

// Can raise errors.
void define_settings();

// With a fresh seed.
engine::Tuning tuning_from_settings();
engine::Budgets budgets_from_settings();
std::vector<std::string> placeholders_from_settings();
std::string vocabulary_from_settings();

std::size_t history_runs_from_settings();
int lock_wait_ms();
// Zero if there is no limit.
std::uint64_t read_bytes_per_second();

struct TempLimit {
  std::uint64_t bytes = 0;
  const char* setting = nullptr;
};
// The lower of spind.temp_limit and temp_file_limit.
std::optional<TempLimit> temp_limit();

}  // namespace spind::pg
