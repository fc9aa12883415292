// Who does the work: the extension where the database has it, unless --state is given.
#pragma once

#include <memory>

#include "client/services/service.h"

namespace spind::client {

// Fails if the extension is there in another version.
std::unique_ptr<Service> choose_service(Connection& connection, const Options& options);

}  // namespace spind::client
