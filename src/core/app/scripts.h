// Gathers what plans, repairs and their undoing are written from.
#pragma once

#include "core/app/known_keys.h"
#include "core/plan/steps/key_options.h"
#include "core/plan/steps/script.h"

namespace spind::app {

// For the relationships of one reader, whose catalog must have the details for plans.
class Scripts {
 public:
  Scripts(Host& host, Reader& reader)
      : reader_(reader), known_(host), later_(reader.tallies_after(0)) {}

  plan::Subject subject(const Binding& binding, Id id);
  plan::Steps plan(const Binding& binding, Id id, const plan::KeyOptions& options = {});

 private:
  std::optional<Evidence> last_shown(const Relationship& relationship);
  std::vector<plan::Neighbour> neighbours(const Table& table);

  Reader& reader_;
  KnownKeys known_;
  Reader::Tallies later_;
};

}  // namespace spind::app
