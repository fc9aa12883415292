// What the report's scripts build the page from.
#pragma once

#include <string>

#include "client/services/service.h"

namespace spind::client {

// A JSON object with the summary, the keys, their plans and the diagrams.
std::string report_data(Service& service, const Options& options);

}  // namespace spind::client
