// The read phase: every table once, under one snapshot, into chunks.
#pragma once

#include <vector>

#include "engine/job.h"
#include "engine/sort/chunk.h"
#include "pg/catalog/inventory.h"

namespace spind::pg {

// The result is indexed by TableId.
std::vector<engine::Chunks> read_tables(engine::Leader& leader, const Inventory& inventory,
                                        bool keep_rows);

}  // namespace spind::pg
