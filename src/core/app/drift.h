// What a run adds to the history.  It follows what it suggests, what is watched among its tables,
// and what the comparable run before it followed.
#pragma once

#include <vector>

#include "core/app/reader.h"

namespace spind::app {

// All that a run stores, apart from its results.
struct RunRecords {
  Run run;
  Scope scope;
  std::vector<Skipped> skipped;
  std::vector<Evidence> evidence{};
  std::vector<Unresolved> unresolved{};
};

// What a count's id now stands for, or what has its names if a table or column has been dropped.
Relationship successor_of(Reader& reader, const Count& count);

// The run and its ids must have been stored.  `earlier` is the comparable run, or 0.
void record_drift(Host& host, Reader& reader, const RunRecords& records, RunId earlier);

}  // namespace spind::app
