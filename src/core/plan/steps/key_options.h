// What a new foreign key does when a parent is deleted, and when it is checked.
#pragma once

#include <optional>
#include <string>

#include "core/plan/steps/subject.h"

namespace spind::plan {

// As the user gave them.
struct KeyOptions {
  std::optional<std::string> on_delete{};
  std::optional<bool> deferred{};
  bool with_index = true;
};

struct KeyBehaviour {
  char on_delete = 'a';  // as pg_constraint.confdeltype
  Timing timing = Timing::kDeferred;
  // A sentence on a timing that the user did not choose.
  std::string why{};
};

// Both throw if an option is invalid, or cannot hold for this key.
KeyBehaviour behaviour_for(const Subject& subject, const KeyOptions& options);
void check_agrees(const Binding& binding, const ForeignKey& key, const KeyOptions& options);

// As pg_get_constraintdef() would print it.
std::string key_definition(const Binding& binding, const KeyBehaviour& behaviour);

}  // namespace spind::plan
