// The parents that something other than a run's values points to.
#pragma once

#include <map>

#include "core/app/review/docket.h"

namespace spind::app {

struct Lead {
  // Before any look at the values.
  double probability = 0;
  Strings reasons;
  // What an earlier run counted, if it suggested this.
  std::optional<Evidence> earlier;
  bool is_approved = false;
};

class Leads : public std::map<Relationship, Lead> {
 public:
  // Several leads to one parent are as good as the best.
  Lead& add(const Relationship& sides, double probability, const Strings& reasons);
};

// From names, joins, the same tables in other schemas, earlier runs and decisions.
Leads leads_of(Docket& docket);

}  // namespace spind::app
