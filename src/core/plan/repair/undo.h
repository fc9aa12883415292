// The way back from all that plans and repairs have done for a relationship.
#pragma once

#include "core/plan/steps/script.h"
#include "core/plan/steps/subject.h"

namespace spind::plan {

// The catalog must have the tables that saved_for() lists.  Like a plan, the script holds only what
// is still to be done.
Steps undo_script(const Subject& subject);

}  // namespace spind::plan
