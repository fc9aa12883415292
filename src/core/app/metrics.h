// The figures that an alert needs, for each label and role.  pg_monitor gets those of all roles, as
// labels are public.  Others get them for what they may see.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/app/host.h"

namespace spind::app {

// A failed run stores nothing, so only whoever started it knows of it.
struct Attempts {
  std::string label;
  Oid role = 0;
  std::int64_t failures = 0;  // in a row
  Time last_at = 0;

  static void fields(auto& self, auto&& visit) {
    visit("label", self.label);
    visit("role", self.role);
    visit("failures", self.failures);
    visit("last_at", self.last_at);
  }
};

inline constexpr const char* kFailedRuns = "spind_failed_runs";
inline constexpr const char* kFailedRunsHelp = "Runs that have failed since the last success.";

struct Metric {
  std::string name;
  std::string help;
  // The names of the labels, in order, and their values.
  Strings keys;
  Strings texts;
  std::int64_t value = 0;

  static void fields(const Metric& self, auto&& visit) {
    visit("name", self.name);
    visit("help", self.help);
    visit("keys", self.keys);
    visit("texts", self.texts);
    visit("value", self.value);
  }
};

// In order of name.  The attempts may be those of any role.  `unix_epoch` is the host's Time for
// the start of 1970.
std::vector<Metric> metrics(Host& host, const std::vector<Attempts>& attempts, Time unix_epoch);

}  // namespace spind::app
