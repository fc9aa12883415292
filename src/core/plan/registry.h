// The ids of relationships and the decisions on them, as they count for one role.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/records.h"
#include "core/plan/sql/values.h"

namespace spind::plan {

std::map<Relationship, Id> lowest_ids(const std::vector<Numbered>& numbered);

class Registry {
 public:
  Registry(const std::vector<Numbered>& numbered, std::vector<Decision> decisions, Oid role);

  [[nodiscard]] std::optional<Id> id_of(const Relationship& relationship) const;
  // The role's own, or else the newest for everyone; null if there is none.
  [[nodiscard]] const Decision* decision_on(const Relationship& relationship) const;
  [[nodiscard]] bool is_rejected(const Relationship& relationship) const;
  [[nodiscard]] bool is_approved(const Relationship& relationship) const;
  // Whether another parent is approved for the same columns.
  [[nodiscard]] bool has_rival(const Relationship& relationship) const;
  // All those that count, in order of relationship.
  [[nodiscard]] const std::vector<Decision>& decisions() const { return decisions_; }

  // Why a relationship needs no more attention; empty if it does.  Its evidence may speak against a
  // constraint.
  [[nodiscard]] std::string why_settled(const Binding& binding,
                                        const Evidence* evidence = nullptr) const;

 private:
  [[nodiscard]] std::span<const Decision> on_columns_of(const Relationship& relationship) const;
  [[nodiscard]] std::string other_parent(const Binding& binding) const;

  std::map<Relationship, Id> ids_;
  std::vector<Decision> decisions_;
};

}  // namespace spind::plan
