// Hundreds of keys must fit a code review, so those whose code differs only in names share a
// routine.  A key calls one only if that gives its own code, letter for letter.
#pragma once

#include "core/plan/export/migration.h"

namespace spind::plan {

struct KeyCode {
  const MigratedKey* key;
  // Lines of Python or Ruby.
  Strings code;
};

struct Routine {
  std::string name;
  Strings parameters;
  Strings body;
};

// Turns what it can into calls, and returns the routines that those need.  Their names begin with
// the verb.
std::vector<Routine> share_code(std::vector<KeyCode>& parts, const char* verb, bool is_python);

}  // namespace spind::plan
