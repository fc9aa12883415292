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
// Whether a declared key acts on such a change.
bool has_cascades(const Catalog& catalog, const Table& table, char Referrer::*event);

// The error for a repair that cannot be made safely.
Error refusal(const Subject& subject, Saving saving, std::string detail, std::string hint = "");

}  // namespace spind::plan
