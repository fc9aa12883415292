// Gathers a Profile from merged keys.
#pragma once

#include <cstdint>
#include <span>

#include "engine/key.h"
#include "engine/model.h"

namespace spind::engine {

// The keys ascend, and the profile has seen none of them.
void add_keys(Profile& profile, std::span<const Key> keys, std::span<const std::uint64_t> counts,
              std::span<const Key> placeholders);

// The two must come from disjoint key ranges.
void add_profile(Profile& profile, const Profile& other);

}  // namespace spind::engine
