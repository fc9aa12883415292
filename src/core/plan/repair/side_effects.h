// What a repair would do beyond its own rows: to other relationships, and through triggers.
#pragma once

#include <string>

#include "core/plan/repair/saved.h"

namespace spind::plan {

// For a script that deletes the `targets`, or changes their `columns`.  Throws if that would break
// a known relationship now, and returns the statements that check again when the script runs.
Statements protect_neighbours(const Subject& subject, Saving saving, const Strings& columns,
                              const std::string& targets);

// The statements that stop if the new parents in `saved` lack parents of their own.
Statements protect_new_parents(const Subject& subject, const std::string& saved);

// The user's triggers and rules that the change fires.
Strings triggers_on(const Catalog& catalog, const Table& table, bool Trigger::*event);
// Runs a statement, and stops if it updates or deletes more than "own" rows, or empties a table.
// The statement must set that variable, and the block declare it and "written".
Statements without_side_effects(const Binding& binding, const Statements& statement,
                                const char* hint);
// The values of some columns as one text, which can be compared whatever their types.
std::string printed(const Catalog& catalog, const char* alias, const Strings& columns);
// A query for the number of rows of "saved" that are not among some others, in these columns.
std::string count_lost(const Catalog& catalog, const std::string& saved, const std::string& others,
                       const Strings& columns);

// The error for a repair that cannot be made safely.
Error refusal(const Subject& subject, Saving saving, std::string detail, std::string hint = "");

}  // namespace spind::plan
