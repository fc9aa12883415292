// The plan that leads to a valid foreign key.  It holds only what is still to be done.
#pragma once

#include "core/plan/steps/effect.h"
#include "core/plan/steps/key_options.h"

namespace spind::plan {

// `shown` is the relationship with its condition.  Where there can or should be no constraint, the
// plan is a query that checks it.
Plan plan_for(const Subject& subject, const Binding& shown, const KeyOptions& options);
inline Steps ddl_script(const Subject& subject, const Binding& shown, const KeyOptions& options) {
  return plan_for(subject, shown, options).steps;
}

}  // namespace spind::plan
