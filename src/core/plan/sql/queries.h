// The queries that read a relationship's tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/plan/sql/values.h"

namespace spind::plan {

// A side that cannot be read without running another role's code, or null.  The functions in a
// view, and the checks of a foreign table's domains, would run as the caller.
const Table* untrusted_relation(const Binding& binding);

// One row: the total, the orphans and the placeholders, as a run would count them now.  Where
// soft-deleted rows are skipped, then also the rows of all that have no parent.
std::string recount_query(const Binding& binding);

// A value, its rows and its kind for each dependent value with no parent, the commonest first.
std::string orphans_query(const Binding& binding, std::optional<std::int64_t> most_values);

// Whether the engine's count is the one that a foreign key would find.
bool engine_agrees(const Binding& binding);

// Whether the engine can count it, and at less cost than a query.
bool suits_engine(const Binding& binding);

}  // namespace spind::plan
