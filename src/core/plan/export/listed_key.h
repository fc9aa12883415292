// An edge as the JSON export lists it.  It outlasts the catalog.
#pragma once

#include "core/model/json.h"
#include "core/plan/export/graph.h"

namespace spind::plan {

// The members by which a line of a decisions file names a relationship.
JsonObject identity_of(const Binding& binding);

struct ListedKey {
  explicit ListedKey(const Edge& edge);

  std::optional<Id> id;
  std::optional<std::string> constraint;
  Names names;
  Relationship relationship;
  std::optional<std::string> condition;
  std::optional<Verdict> decision;
  std::string status;
  std::optional<Evidence> evidence;  // if it is a suggestion
  std::optional<Tally> tally;
  std::string identity;
  std::string held_back;  // why a script would not run its plan, even if it were accepted

  static void fields(const ListedKey& self, auto&& visit) {
    const auto only_if = [](bool is_there, auto value) {
      return is_there ? std::optional(std::move(value)) : std::nullopt;
    };
    const Evidence evidence = self.evidence.value_or(Evidence{});
    const Tally tally = self.tally.value_or(Tally{});
    visit("id", self.id);
    visit("kind", std::string(self.constraint ? "declared" : "suggested"));
    visit("constraint", self.constraint);
    Names::fields(self.names, visit);
    visit("subpath", only_if(!self.relationship.subpath.empty(), self.relationship.subpath));
    visit("condition", self.condition);
    visit("skips_deleted_rows", self.relationship.skips_deleted_rows());
    visit("decision", self.decision ? std::optional(name_of(*self.decision)) : std::nullopt);
    visit("status", self.status);
    visit("label", only_if(self.evidence.has_value(), evidence.label));
    visit("score", evidence.score);
    visit("confidence", confidence_of(evidence.score));
    visit("coverage", tally.shown_coverage());
    visit("orphan_rows", only_if(self.tally.has_value(), tally.orphan_rows));
    visit("placeholder_rows", only_if(self.tally.has_value(), tally.placeholder_rows));
    visit("deleted_orphan_rows", tally.deleted_orphan_rows);
    visit("null_rows", tally.null_rows);
    visit("reasons", evidence.reasons);
    visit("is_broken", evidence.is_broken);
    visit("held_back", only_if(!self.held_back.empty(), self.held_back));
    visit("identity", self.identity);
  }
};

}  // namespace spind::plan
