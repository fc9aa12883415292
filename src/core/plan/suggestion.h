// A relationship that a DBA should look at: a run's evidence, seen through later counts and today's
// catalog and decisions.
#pragma once

#include <optional>
#include <string>

#include "core/model/confidence.h"
#include "core/model/records.h"
#include "core/plan/status.h"

namespace spind::plan {

struct Suggestion {
  Id id = 0;
  Evidence evidence;  // its reasons end with what stands in the way
  Names names;
  std::optional<std::string> condition;
  Status status = Status::kReady;
  std::optional<Verdict> decision;

  static void fields(const Suggestion& self, auto&& visit) {
    visit("id", self.id);
    Evidence::fields(self.evidence, visit);
    Names::fields(self.names, visit);
    visit("condition", self.condition);
    visit("confidence", confidence_of(self.evidence.score));
    visit("coverage", self.evidence.tally.shown_coverage());
    visit("status", self.status);
    visit("decision", self.decision);
  }
};

inline Names names_of(const Binding& binding) {
  return {binding.dep.schema, binding.dep.name, binding.dep_names(),
          binding.ref.schema, binding.ref.name, binding.ref_columns()};
}

}  // namespace spind::plan
