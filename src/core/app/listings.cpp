// Lists the stored runs, with what they found and what they left out.
#include "core/app/calls.h"
#include "core/app/reader.h"

namespace spind::app {

std::vector<Run> runs(Host& host) {
  Reader reader(host);
  std::vector<Run> own = host.store.runs().find();
  std::erase_if(own, [&](const Run& run) { return !reader.is_own(run); });
  return own;
}

std::vector<Result> dependencies(Host& host) { return Reader(host).results({}); }

std::vector<Skipped> skipped(Host& host) { return Reader(host).skipped(); }

}  // namespace spind::app
