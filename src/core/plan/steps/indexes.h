// Building an index without blocking writes, from wherever an earlier attempt stopped.
#pragma once

#include "core/plan/steps/effect.h"

namespace spind::plan {

// The steps still left for a unique index on the parent.
Steps parent_index_steps(const Binding& binding);
// The same for an index that finds the rows which reference a given parent.
bool needs_lookup_index(const Binding& binding);
Steps lookup_index_steps(const Binding& binding, Effects& effects);
// Where the key's checks could use no plain index, says which one they could; else empty.
std::string lookup_index_advice(const Binding& binding);

// True if the index, whose name is SQL, exists and its build has not succeeded.
std::string is_invalid(const std::string& index);

// Those that a plan built or began for this relationship's table and partitions.
std::vector<Oid> planned_lookup_indexes(const Binding& binding);
// Drops the indexes that those steps have built.
Steps index_undo_steps(const Binding& binding);

// Where a plan moves what a failed build of this index has left, in order to drop it.
std::string leftover_name(const Catalog& catalog, const std::string& index);

}  // namespace spind::plan
