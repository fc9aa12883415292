// The plan that leads to a valid foreign key.  It holds only what is still to be done.
#pragma once

#include "core/plan/steps/key_options.h"
#include "core/plan/steps/script.h"

namespace spind::plan {

// `shown` is the relationship with its condition.  Where there can or should be no constraint, the
// plan is a query that checks it.
Steps ddl_script(const Subject& subject, const Binding& shown, const KeyOptions& options);

}  // namespace spind::plan
