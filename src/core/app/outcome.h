// Turns what the engine and the ranking found, in their own numbers, into records.
#pragma once

#include <functional>

#include "core/app/drift.h"
#include "core/app/reading.h"
#include "core/rank/result_order.h"

namespace spind::app {

// They have no run_id yet.
RunRecords records_of(const Reading& reading, const Request& request,
                      const rank::Suggestions* ranking);

// The result is valid only during the call.
void for_each_result(const Reading& reading, const rank::ResultOrder& order, const Run& run,
                     const std::function<void(const Result&)>& action);

void add_costs(Run& run, Reading& reading, std::uint64_t stored_results);

}  // namespace spind::app
