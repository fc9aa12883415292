// What will start to fail once a foreign key exists, with the evidence.
#pragma once

#include <string>

#include "core/plan/steps/subject.h"

namespace spind::plan {

// `on_delete` is as pg_constraint.confdeltype.
std::string key_warnings(const Subject& subject, char on_delete);

}  // namespace spind::plan
