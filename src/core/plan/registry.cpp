#include "core/plan/registry.h"

#include <tuple>

#include "core/plan/status.h"

namespace spind::plan {
namespace {

bool has_all_pairs(const Relationship& wide, const Relationship& narrow) {
  for (std::size_t i = 0; i < narrow.dep_attnums.size(); ++i) {
    const auto found = std::ranges::find(wide.dep_attnums, narrow.dep_attnums[i]);
    if (found == wide.dep_attnums.end() ||
        wide.ref_attnums[found - wide.dep_attnums.begin()] != narrow.ref_attnums[i]) {
      return false;
    }
  }
  return wide.ref == narrow.ref;
}

std::string other_constraint(const Binding& binding) {
  const Relationship& relationship = binding.relationship;
  if (!relationship.subpath.empty()) return {};
  for (const ForeignKey& key : binding.dep.foreign_keys) {
    const std::string name = binding.catalog.quoted(key.name);
    if (key.relationship.dep_attnums == relationship.dep_attnums) {
      return subst("constraint %s already gives these columns another parent", name);
    }
    if (has_all_pairs(key.relationship, relationship)) {
      return subst("the wider constraint %s covers it", name);
    }
  }
  return {};
}

std::string who_decided(const Catalog& catalog, const Decision& decision) {
  return catalog.quoted(decision.role_name) + ' ' + name_of(decision.verdict);
}

}  // namespace

std::map<Relationship, Id> lowest_ids(const std::vector<Numbered>& numbered) {
  std::map<Relationship, Id> ids;
  for (const auto& [id, relationship] : numbered) {
    Id& lowest = ids.try_emplace(relationship, id).first->second;
    lowest = std::min(lowest, id);
  }
  return ids;
}

// A role that may only read a table must not be able to hide a suggestion from its owner.
Registry::Registry(const std::vector<Numbered>& numbered, std::vector<Decision> decisions, Oid role)
    : ids_(lowest_ids(numbered)), decisions_(std::move(decisions)) {
  std::erase_if(decisions_,
                [&](const Decision& each) { return !each.for_everyone && each.role != role; });
  const auto subject = [](const Decision& each) {
    return std::tie(each.relationship, each.digest);
  };
  std::ranges::sort(decisions_, {}, [&](const Decision& each) {
    return std::tuple(subject(each), each.role != role, -each.decided_at);
  });
  const auto is_same = [&](const Decision& a, const Decision& b) {
    return subject(a) == subject(b);
  };
  decisions_.erase(std::unique(decisions_.begin(), decisions_.end(), is_same), decisions_.end());
}

std::optional<Id> Registry::id_of(const Relationship& relationship) const {
  const auto found = ids_.find(relationship);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

const Decision* Registry::decision_on(const Relationship& relationship) const {
  const auto found =
      std::ranges::lower_bound(decisions_, relationship, {}, &Decision::relationship);
  return found != decisions_.end() && found->relationship == relationship ? &*found : nullptr;
}

bool Registry::is_rejected(const Relationship& relationship) const {
  const Decision* decision = decision_on(relationship);
  return decision != nullptr && !decision->approves();
}

bool Registry::is_approved(const Relationship& relationship) const {
  const Decision* decision = decision_on(relationship);
  return decision != nullptr && decision->approves();
}

std::span<const Decision> Registry::on_columns_of(const Relationship& relationship) const {
  const auto columns = [](const Decision& each) {
    return std::tie(each.relationship.dep, each.relationship.dep_attnums);
  };
  const auto wanted = std::tie(relationship.dep, relationship.dep_attnums);
  return {std::ranges::lower_bound(decisions_, wanted, {}, columns),
          std::ranges::upper_bound(decisions_, wanted, {}, columns)};
}

bool Registry::has_rival(const Relationship& relationship) const {
  return std::ranges::any_of(on_columns_of(relationship), [&](const Decision& decision) {
    const Relationship& other = decision.relationship;
    return decision.approves() && !other.is_polymorphic() && other.subpath.empty() &&
           (other.ref != relationship.ref || other.ref_attnums != relationship.ref_attnums);
  });
}

std::string Registry::other_parent(const Binding& binding) const {
  const Relationship& own = binding.relationship;
  for (const Decision& decision : on_columns_of(own)) {
    const Relationship& other = decision.relationship;
    if (decision.approves() && decision.digest.empty() && other.subpath == own.subpath &&
        (other.condition == own.condition || other.condition == own.on_all_rows().condition) &&
        binding_of(binding.catalog, other)) {
      return subst("%s another parent, as id %s", who_decided(binding.catalog, decision),
                   decision.id);
    }
  }
  return {};
}

std::string Registry::why_settled(const Binding& binding, const Evidence* evidence) const {
  const Catalog& catalog = binding.catalog;
  const Relationship& relationship = binding.relationship;
  const ForeignKey* key = constraint_for(binding);
  const Decision* decision = decision_on(relationship);
  const Finding finding = evidence != nullptr ? evidence->finding : Finding::kNone;
  if (key != nullptr && key->is_valid &&
      (evidence == nullptr || why_broken(binding, evidence->tally, finding).empty())) {
    return subst("constraint %s enforces it", catalog.quoted(key->name));
  }
  if (decision != nullptr && !decision->approves()) {
    return join({who_decided(catalog, *decision) + " it", decision->note.value_or("")}, ": ");
  }
  // The plan of a soft-delete relationship adds a constraint on all rows.  That takes its place
  // once a run or a check has given it an id.
  if (key != nullptr && relationship.skips_deleted_rows()) {
    const std::optional<Id> whole = id_of(relationship.on_all_rows());
    if (!whole) return {};
    return subst("constraint %s stands for it on all rows, as id %s", catalog.quoted(key->name),
                 *whole);
  }
  if (key != nullptr || decision != nullptr) return {};

  if (const Decision* whole = decision_on(relationship.on_all_rows())) {
    return subst("%s it for all rows, as id %s", who_decided(catalog, *whole), whole->id);
  }
  if (std::string reason = other_constraint(binding);
      !reason.empty() && finding != Finding::kWrongConstraint) {
    return reason;
  }
  if (std::string reason = other_parent(binding); !reason.empty()) return reason;
  if (binding.dep.name.starts_with(kSavedPrefix) || binding.ref.name.starts_with(kSavedPrefix)) {
    return "the table only holds rows that a fix script saved";
  }
  return {};
}

}  // namespace spind::plan
