// Statements as psql reads them.
#pragma once

#include <string>
#include <vector>

#include "client/rows.h"

namespace spind::client {

struct Commented {
  std::string comment;
  std::string sql;
};
std::string as_script(const std::vector<Commented>& statements, const char* when_empty);

// From the steps of a plan, a repair or an undoing.
std::string steps_as_script(const Rows& steps);

// Makes psql read the script in the encoding that it has.
std::string for_psql(const std::string& script, const std::string& server_encoding);

}  // namespace spind::client
