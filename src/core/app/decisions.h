#pragma once

#include <optional>

#include "core/app/calls.h"
#include "core/app/reader.h"

namespace spind::app {

// Everyone may know that a decision was made, as everyone may know of a constraint.  Its note,
// condition and subpath can hold data.  Gives nothing if a table or column has been dropped.
std::optional<ListedDecision> as_listed(Reader& reader, Decision decision);

// It replaces the caller's own earlier one.  Its time is now, unless one is given.
Id record(Host& host, const Binding& binding, Verdict verdict,
          const std::optional<std::string>& note, std::optional<Time> decided_at = {});

}  // namespace spind::app
