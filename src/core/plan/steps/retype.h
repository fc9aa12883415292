// Giving a dependent column its parent's type.  No value may change, so it can be changed back.
#pragma once

#include "core/plan/steps/script.h"
#include "core/plan/steps/subject.h"

namespace spind::plan {

// The column as the step leaves it.
Column retyped(const Binding& binding, const OperandPair& pair);

// The values that fit `is_repaired` will be gone by the time that the step runs.
Step type_step(const Subject& subject, const OperandPair& pair, const std::string& is_repaired);

// Goes back to the column as `record` has it.
Step type_undo_step(const Binding& binding, const Table& record);

}  // namespace spind::plan
