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
// history.
void finish_run(Host& host, RunRecords& records, bool is_ranked);

// The suggestions among the evidence that still need attention.
void count_unsettled(Host& host, const std::vector<Evidence>& evidence, Totals& totals);

}  // namespace spind::app
