#pragma once

#include <string>

namespace spind::client {

// Asks on the terminal, with no echo.
std::string ask_for_password();

}  // namespace spind::client
