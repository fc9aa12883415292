// A second look at what the ranking was silent about.
//
// The ranking sees only dependencies that reach the threshold and lead into a key.  That leaves out
// the references that are in the worst state, so those that other evidence points to are counted
// whatever their coverage.  Each column that still has no parent gets a reason.
#pragma once

#include "core/app/drift.h"
#include "core/app/reading.h"
#include "core/rank/named_parents.h"

namespace spind::app {

// Amends the evidence, and adds the unresolved columns.  The earlier run must still be stored.
void review(Host& host, Reading& reading, const rank::Facts& facts, const rank::NamedParents& named,
            RunRecords& records);

}  // namespace spind::app
