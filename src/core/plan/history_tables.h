// History and audit tables outlive the rows that they speak of, so their orphans are their purpose.
#pragma once

#include <string>

#include "core/plan/sql/values.h"

namespace spind::plan {

// Why the dependent table is taken to be one; empty if it is not, or has a constraint all the same.
std::string why_history(const Binding& binding, bool has_orphans);

}  // namespace spind::plan
