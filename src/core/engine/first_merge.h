// The chunks were sorted as they were read, so the first level starts with its merge.
#pragma once

#include <vector>

#include "core/engine/attribute.h"
#include "core/engine/data.h"
#include "core/engine/job.h"

namespace spind::engine {

// Also fills in what `data` says of the columns.  `lone_columns` are those that stand alone.
std::vector<MergedAttribute> merge_columns(Leader& leader, Data& data,
                                           const std::vector<Token>& placeholders,
                                           std::vector<std::vector<SortedRun>> lone_columns);

}  // namespace spind::engine
