// The dependent rows of a relationship, and predicates on them, in SQL.  The rules at the head of
// values.h hold here too.
#pragma once

#include <optional>
#include <string>

#include "core/plan/sql/values.h"

namespace spind::plan {

// For a FROM clause: the table, or a row for each value at the subpath.
std::string dependent_rows(const Binding& binding);

// The condition as a person would write it.
std::optional<std::string> shown_condition(const Binding& binding);

// These are on a row of dependent_rows() that has the alias "dep".
std::string dep_column(const Binding& binding, const OperandPair& pair);
std::string ref_column(const Binding& binding, const OperandPair& pair);
// Its parent is the row with the alias "ref", or has a part of its period.
std::string is_child_of_ref(const Binding& binding);
// The same, but for spelling.
std::string is_nearly_child_of_ref(const Binding& binding);
// Empty if there is no condition.
std::string meets_condition(const Binding& binding);
// It needs a parent,
std::string is_counted(const Binding& binding);
// and has none,
std::string is_violation(const Binding& binding);
// and holds no placeholder.
std::string is_orphan(const Binding& binding);
// Of an orphan: some parent differs only in spelling.  Empty where none can.
std::string is_near_miss(const Binding& binding);
// Empty where there can be none.  As in a run, only a single column has placeholders.
std::string is_placeholder(const Binding& binding);
std::string is_placeholder(const Binding& binding, const std::string& source);

// The placeholder that is the dependent column's default, if one is.  It needs a full snapshot.
std::optional<std::string> placeholder_default(const Binding& binding);

}  // namespace spind::plan
