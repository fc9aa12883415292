// What a run tells its caller.
#pragma once

#include <cstdint>
#include <optional>

#include "core/app/host.h"
#include "core/engine/discovery.h"
#include "core/engine/errors.h"

namespace spind::app {

// An empty scope, patterns that matched nothing, and what was left out unexpectedly.
void report_omissions(Database& database, const Request& request, const Omissions& omissions,
                      bool has_tables);

// Where `auto` held back.  Returns whether it has left some of that for the closing notice to say.
bool report_search(Database& database, const Request& request, const engine::Report& report);

struct Totals {
  std::uint64_t tables = 0;
  std::uint64_t results = 0;
  std::uint64_t stored = 0;
  bool is_narrowed = false;
  // Absent if the run made no suggestions.
  std::optional<std::uint64_t> missing_keys{};
  std::uint64_t broken_keys = 0;
};

// The closing line.
void report_outcome(Database& database, const Request& request, const Omissions& omissions,
                    const Totals& totals);

Error too_many_candidates(const engine::TooManyCandidates::Facts& facts,
                          const engine::Budgets& budgets);

}  // namespace spind::app
