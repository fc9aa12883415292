// Replaces what a role has stored under a label.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/app/drift.h"
#include "core/app/notices.h"

namespace spind::app {

// Removes the results that the new run replaces, and numbers that run.
void start_run(Host& host, Run& run);

// Stores all but the results, and prunes the runs of the label.  Only a run that ranked has a
// history.  The reader must be unused, so that it sees what is stored.
void finish_run(Host& host, Reader& reader, RunRecords& records, bool is_ranked);

// The suggestions among the evidence that still need attention.
void count_unsettled(Reader& reader, const std::vector<Evidence>& evidence, Totals& totals);

}  // namespace spind::app
