// The parents that something other than a run's values points to.
#pragma once

#include <map>

#include "core/app/review/docket.h"
#include "core/rank/named_parents.h"

namespace spind::app {

inline constexpr const char* kSuggestedEarlier = "an earlier run suggested it";

struct Lead {
  // Before any look at the values.
  double probability = 0;
  Strings reasons;
  // Whether it leaves no doubt which table is meant, so that even a few matches will do.
  bool is_plain = false;
  // If an earlier run suggested this.
  std::optional<double> earlier_score;
  std::int64_t earlier_orphans = 0;  // with more than these, it has decayed
  bool is_approved = false;
};

class Leads : public std::map<Relationship, Lead> {
 public:
  // Several leads to one parent are as good as the best.
  Lead& add(const Relationship& sides, double probability, bool is_plain, const Strings& reasons);
};

// From names, joins, the same tables in other schemas, earlier runs and decisions.
Leads leads_of(Docket& docket, const rank::NamedParents& named);

}  // namespace spind::app
