// Scripts that repair the rows in a constraint's way.
#pragma once

#include <optional>
#include <string>

#include "core/plan/steps/script.h"
#include "core/plan/steps/subject.h"

namespace spind::plan {

// Takes the strategy as it was typed.  Throws if it is unknown or cannot be used.
Steps repair_script(const Subject& subject, const std::optional<std::string>& strategy);

// A repair that is part of a plan.
struct Preparation {
  Steps steps{};
  // A predicate for the rows that it repairs; empty if there are no steps.
  std::string rows{};
  // A sentence, if it is needed but cannot be made.
  std::string why_not{};
};

Preparation placeholders_for_plan(const Subject& subject);
// Corrects near misses while the columns have the types of `binding`.
Preparation correction_for_plan(const Subject& subject, const Binding& binding);

}  // namespace spind::plan
