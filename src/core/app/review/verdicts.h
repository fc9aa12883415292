// Counts the leads, and decides which of them are references in spite of their values.
#pragma once

#include "core/app/review/leads.h"

namespace spind::app {

// Those that lose are entered too, so that spind_explain can say why.
void follow_leads(Docket& docket, Leads leads);

}  // namespace spind::app
