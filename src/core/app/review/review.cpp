#include "core/app/review/review.h"

#include "core/app/review/constraints.h"
#include "core/app/review/leads.h"
#include "core/app/review/unresolved.h"
#include "core/app/review/verdicts.h"

namespace spind::app {

void review(Host& host, Reading& reading, const rank::Facts& facts, const rank::NamedParents& named,
            RunRecords& records) {
  reading.scan->catch_up();
  Docket docket(host, reading, facts, std::move(records.evidence));
  review_constraints(docket);
  follow_leads(docket, leads_of(docket, named));
  records.unresolved = unresolved_columns(docket, records.scope.is_nested);
  records.evidence = std::move(docket).evidence(records.run.label);
}

}  // namespace spind::app
