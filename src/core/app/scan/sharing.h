// How the reading of tables is shared among processes.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/app/scan/inventory.h"
#include "core/engine/options.h"

namespace spind::app {

// Where tables change all the time, no snapshot may suit them all.
inline constexpr int kMostSnapshots = 4;

// So few are soon read, even if they have no live row.
inline constexpr std::uint64_t kMostBlocksPerLock = 1024;

inline std::uint64_t blocks_in(const Inventory& inventory) {
  std::uint64_t blocks = 0;
  for (const TableEntry& table : inventory.tables) {
    if (!table.leaves) continue;
    for (const Leaf& leaf : *table.leaves) blocks += leaf.blocks;
  }
  return blocks;
}

// Roughly, in values.  It decides whether workers are worth starting.
constexpr std::uint64_t cost_of_reading(std::uint64_t blocks, std::uint64_t statements) {
  return blocks * 512 + statements * 2048;
}

// The blocks that a rate allows in a moment, or else this many.  A rate of zero is no limit.
constexpr std::uint64_t throttled(std::uint64_t blocks, double blocks_per_second) {
  if (blocks_per_second == 0) return blocks;
  return std::clamp<std::uint64_t>(static_cast<std::uint64_t>(blocks_per_second / 10), 1, blocks);
}

// A task ends its last chunk early, so it should hold several.
constexpr std::uint64_t blocks_per_task(std::uint64_t all_blocks, const engine::Tuning& tuning,
                                        double blocks_per_second) {
  constexpr std::uint64_t kTasksPerProcess = 16;
  constexpr std::uint64_t kMost = 32768;
  const std::uint64_t least = tuning.min_parallel_values == 0 ? 1 : 2048;
  return throttled(std::clamp(all_blocks / (kTasksPerProcess * tuning.processes), least, kMost),
                   blocks_per_second);
}

}  // namespace spind::app
