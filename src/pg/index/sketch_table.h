// Reads a table into sketches, by the cursor and the encoder that discovery uses.
#pragma once

#include <cstdint>
#include <vector>

#include "core/search/sketch.h"
#include "pg/catalog/inventory.h"

extern "C" {
#include "storage/bufmgr.h"
}

namespace spind::pg {

// A run numbers the classes as it meets them.  This gives each the number that it always has.
Encoding with_lasting_class(Encoding encoding);

struct TableSketch {
  std::uint64_t rows = 0;
  std::vector<search::Summary> columns;
  // If set, the table could not be read, and the rest is empty.
  Obstacle obstacle{};
};

// Call it within under_scan_settings().
TableSketch sketch_table(Inventory& inventory, engine::TableId id, BufferAccessStrategy ring);

}  // namespace spind::pg
