#pragma once

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace spind::pg {

// A pooled connection should not keep a run's memory, however the run ends.
struct MemoryReturner {
#ifdef __GLIBC__
  ~MemoryReturner() { malloc_trim(0); }
#endif
};

}  // namespace spind::pg
