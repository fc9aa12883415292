// Schedules runs through pg_cron, in whichever database of the server it keeps its jobs.
#pragma once

#include <optional>
#include <string>

#include "client/connection.h"

namespace spind::client {

class Cron {
 public:
  // The connection is to a database that has the extension, in this schema.
  Cron(Connection& connection, std::string schema);

  // The arguments are those of spind_schedule, with parameters.
  void schedule(const std::string& arguments, const Parameters& parameters);
  void unschedule(const std::string& label);
  // What spind_schedules would show of this database.
  Result schedules();

 private:
  Connection& connection_;
  std::string schema_;
  // Set if pg_cron's database is another.
  std::optional<Connection> home_;
};

}  // namespace spind::client
