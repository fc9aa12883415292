// Rows as programs read them: every column, in valid UTF-8.
#pragma once

#include <string>

#include "client/rows.h"

namespace spind::client {

std::string as_csv(const Rows& rows);
// An object for each row.
std::string as_json_array(const Rows& rows);

}  // namespace spind::client
