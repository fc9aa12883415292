// The spind.* settings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/app/settings.h"

namespace spind::pg {

// Can raise errors.
void define_settings();

const app::Settings& settings();
std::uint64_t random_seed();
// With a fresh seed.
engine::Tuning tuning_from_settings();
std::vector<std::string> placeholders_from_settings();
std::string vocabulary_from_settings();

// In bytes.
std::uint64_t cache_limit();

struct TempLimit {
  std::uint64_t bytes = 0;
  const char* setting = nullptr;
};
// The lower of spind.temp_limit and temp_file_limit.
std::optional<TempLimit> temp_limit();

}  // namespace spind::pg
