// What will start to fail once a foreign key exists, with the evidence.
#pragma once

#include <string>

#include "core/plan/steps/subject.h"

namespace spind::plan {

// The only sentences in which a plan tells of values begin like this.  A report leaves them out.
inline constexpr std::string_view kRefusedValues =
    "It is refused until values such as these are repaired: ";
inline constexpr std::string_view kReachedValue = "the parent's keys have reached ";

// `on_delete` is as pg_constraint.confdeltype.
std::string key_warnings(const Subject& subject, char on_delete);

}  // namespace spind::plan
