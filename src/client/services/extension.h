// The service that calls the extension's functions.
#pragma once

#include <memory>

#include "client/services/service.h"

namespace spind::client {

// The extension's schema is quoted.
std::unique_ptr<Service> extension_service(Connection& connection, const std::string& schema);

}  // namespace spind::client
