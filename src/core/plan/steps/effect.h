// What steps make, for a migration, which must make it on other copies of the database too, in its
// own language, and take it away again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/plan/steps/plpgsql.h"
#include "core/plan/steps/script.h"

namespace spind::plan {

struct Effect {
  enum class Kind : std::uint8_t {
    kIndex,
    kIndexUpkeep,  // attaches a partition's index, or clears away a tree that failed
    kKey,
    kEnforcement,
    kValidation,
  };

  Kind kind;
  const Table* table;
  std::string name{};
  // As the plan has them, but for a key, and less an index's comment.
  Steps steps{};
  // Marks an index or a key as the plan's.
  std::string comment{};
  Statement set_comment = "";
  // Where this index or key is missing, makes it whole, with those of any partitions.
  Statement at_once = "";
  std::string lock_at_once{};
  // Once it has been dropped, gives back what it took in or replaced.
  Statements restoration{};
  Steps revalidation{};

  // Of an index.
  Strings columns{};

  // Of a key.
  Statements precondition{};
  Statement add = "";
  // Only if there is nothing to it but its columns and this, and it starts as NOT VALID.
  std::optional<Timing> plain_timing{};
};
using Effects = std::vector<Effect>;

struct Plan {
  Steps steps;
  // Nothing if the steps rest on this copy's rows.
  std::optional<Effects> effects{};
};

}  // namespace spind::plan
