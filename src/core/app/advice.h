// What has to read a relationship's tables now: counts and orphans.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/app/reader.h"

namespace spind::app {

// Throws if that would run another role's code.
std::vector<Strings> read(Database& database, const Binding& binding, const std::string& query);

// The counts that a run would store now.
Tally recount(Database& database, const Binding& binding);

// Queries that are sent together, since the server may be far away.  One that fails costs no other
// its answer.
class Batch {
 public:
  using OnFailure = std::function<void(const std::string& reason)>;

  explicit Batch(Database& database) : database_(database) {}

  void ask(const Binding& binding, std::string query,
           std::function<void(const std::vector<Strings>&)> then, OnFailure otherwise = {});
  // As recount().
  void count(const Binding& binding, std::function<void(const Tally&)> then,
             OnFailure otherwise = {});
  // Hands out the answers in order, and goes on with whatever is asked meanwhile.
  void run();

 private:
  Database& database_;
  std::vector<Query> queries_;
  std::vector<std::function<void(const Answer&)>> takers_;
};

}  // namespace spind::app
