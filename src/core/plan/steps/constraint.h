// Adding and validating a foreign key without holding up the application, and taking it away again.
#pragma once

#include <string>
#include <vector>

#include "core/plan/steps/effect.h"
#include "core/plan/steps/key_options.h"

namespace spind::plan {

// The steps still left.  `precondition` runs before a constraint is added, and may stop that.
Steps constraint_steps(const Subject& subject, const KeyOptions& options,
                       const Statements& precondition, Effects& effects);

// A constraint on the relationship's table or on one of its partitions.
struct PlacedKey {
  const Table* table;
  const ForeignKey* key;

  [[nodiscard]] std::string drop(const Catalog& catalog) const;
  // With its comment, and NOT VALID where the server allows that.
  [[nodiscard]] Statement add_again(const Catalog& catalog) const;
  // It only warns if orphans have come back.
  [[nodiscard]] Step validate_again(const Binding& binding) const;
};

struct ConstraintUndo {
  Steps steps;
  // The user's own constraints, which are there after those steps.
  std::vector<PlacedKey> remaining;
};
ConstraintUndo constraint_undo(const Binding& binding);

bool can_add_unvalidated(const Catalog& catalog, const Table& table);

}  // namespace spind::plan
