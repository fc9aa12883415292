// From what a host has read to what the engine works on.
#pragma once

#include <cstddef>
#include <vector>

#include "core/app/scan/inventory.h"
#include "core/engine/job.h"
#include "core/engine/nested/shred.h"
#include "core/engine/sort/chunk.h"

namespace spind::app {

// What has been read of one table.
struct Harvest {
  engine::Chunks chunks;
  std::vector<nested::Shreds> shreds;  // for each of TableEntry::nested
  // The positions of the columns that had a value too large to work on.
  std::vector<std::size_t> oversized;
  // What stopped the reading.
  Obstacle obstacle;
  // Of the chunks' rows, those from a cache.  Only the leader knows.
  std::uint64_t reused_rows = 0;

  // All but its obstacle.
  void add(const Harvest& part);

  static auto members(auto& self) {
    return std::tie(self.chunks, self.shreds, self.oversized, self.obstacle);
  }
};
// By TableId.
using Harvests = std::vector<Harvest>;

// Takes the tables that have an obstacle, and the oversized columns, out of both, and lists them as
// skipped.  That numbers the rest anew, so no id may be kept from before.
void skip_unread(engine::Storage& storage, Inventory& inventory, Harvests& harvests);

// What was read.
struct Contents : Inventory {
  std::vector<engine::Chunks> chunks{};
  // The sorted runs of each column that stands alone.
  std::vector<std::vector<engine::SortedRun>> lone_columns{};
  std::uint64_t rows = 0;
  std::uint64_t reused_rows = 0;  // of those, from a cache
  std::uint64_t chunk_count = 0;
};

// Makes columns of what was found inside arrays and documents, and lists what was cut as skipped.
Contents contents_of(engine::Leader& leader, Inventory inventory, Harvests harvests);

}  // namespace spind::app
