// Making up the parents that are missing.
#pragma once

#include <string>

#include "core/plan/repair/change.h"

namespace spind::plan {

// Why no parent can be made up; empty if one can.
std::string why_no_new_parents(const Binding& binding);

// True for the dependent rows whose values the parent's columns hold unchanged; empty if all do.
std::string fits_parent(const Binding& binding);

// Fills in how the change gives its targets a parent.
void insert_parents(Change& change);

}  // namespace spind::plan
