// The values of users' rows, which a report has only with --values.
#pragma once

#include <string>

#include "client/services/service.h"

namespace spind::client {

// A JSON object that has, by id, the commonest orphan values of the most urgent keys, or why they
// could not be read.  It leaves a statement timeout on the connection.
std::string orphan_values_as_json(Service& service, Rows keys);

void remove_values(Service::Plan& plan);

// The server's errors end with the value at fault: invalid input syntax for type integer: "x".
std::string without_quoted_value(const std::string& message);

}  // namespace spind::client
