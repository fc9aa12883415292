// The service that calls the core in this process, and keeps its records in a state file.
#pragma once

#include <memory>

#include "client/services/service.h"

namespace spind::client {

// The hint is for those who ask for what only the extension can do.
std::unique_ptr<Service> local_service(Connection& connection, const Options& options,
                                       std::string how_to_use_extension);

}  // namespace spind::client
