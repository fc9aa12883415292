// Whether a foreign key enforces a relationship, or could.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/model/records.h"
#include "core/plan/sql/values.h"

namespace spind::plan {

// Whether a column is generated, inherited or in a partition key.
bool is_fixed_column(const Catalog& catalog, const Table& table, const std::string& name);

// Why no foreign key can enforce it; empty if one can.
std::string obstacle_to(const Binding& binding, Finding finding = Finding::kNone);

// Empty unless rows break a constraint that is marked valid.
std::string why_broken(const Binding& binding, const std::optional<Tally>& last_count,
                       Finding finding);

enum class Status : std::uint8_t { kReady, kNeedsCleanup, kBlocked, kMonitorOnly, kNotValidated };
constexpr auto names_of(Status /*status*/) {
  return std::array{"ready", "needs_cleanup", "blocked", "monitor_only", "not_validated"};
}

struct Standing {
  Status status = Status::kReady;
  // What the catalog adds to the evidence.
  Strings reasons;
};

// The privilege that must be granted first; empty if none.
std::string missing_privilege(const Binding& binding);

Standing standing_of(const Binding& binding, const std::optional<Tally>& last_count,
                     Finding finding = Finding::kNone);

}  // namespace spind::plan
