// The arguments of a discovery as a user gave them, and the checks that make them a request.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/app/database.h"
#include "core/app/request.h"

namespace spind::app {

// The defaults are those of spind_discover.
struct Arguments {
  Strings schemas;
  double threshold = 0.9;
  std::optional<std::int32_t> max_arity;
  std::string search = "auto";
  std::string nulls = "ignore";
  std::string duplicates = "aware";
  std::string compare = "value";
  // In place of the schemas.
  std::optional<std::vector<Oid>> tables;
  Strings exclude;
  bool include_empty = false;
  bool nested = false;
  std::optional<std::string> label;
  bool store = true;
};

Request request_for(Database& database, const Arguments& arguments, const engine::Budgets& budgets);

}  // namespace spind::app
