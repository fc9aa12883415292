// A loading job swaps a table for a new one of the same name.  Ids and decisions then follow the
// name.  Counts stay with the table that they describe, and so with those who could see them.
#pragma once

#include <map>

#include "core/app/reader.h"

namespace spind::app {

// What each relationship has become.
using Swaps = std::map<Relationship, Relationship>;

// Moves the ids and decisions, if the store can be written.  Readers made before it are outdated.
Swaps follow_swaps(Host& host);

// Only the moves.  Who decides by name does this first, or the new table would get a second id.
void move_swapped(Host& host);

// Those that no run or check has followed yet, among all ids or for one.  A script would go to the
// old table.
Swaps pending_swaps(Host& host, const Where& ids = {});
Error swapped(Id id);

// Keeps the names that a relationship with a decision has now, as it may never be counted.
void remember_names(Host& host, Id id, const Binding& binding);

}  // namespace spind::app
