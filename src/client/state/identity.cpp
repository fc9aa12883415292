#include "client/state/identity.h"

#include <array>

#include "core/model/arrays.h"

namespace spind::client::state {
namespace {

// Taken in the order of the hash, the sample changes little as tables come and go.
constexpr char kDatabaseQuery[] = R"(
    SELECT datname, oid,
           ARRAY(SELECT hashtext(nspname || '.' || relname) || ':' || c.oid
                 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                 WHERE c.oid >= 16384 AND relkind IN ('r', 'p', 'f') AND relpersistence <> 't'
                   AND NOT relispartition
                 ORDER BY 1 LIMIT 64)
    FROM pg_database WHERE datname = current_database())";

// The function is revoked, gone or switched off.
bool is_withheld(const Failure& failure) {
  return failure.sqlstate == "42501" || failure.sqlstate == "42883" || failure.sqlstate == "0A000";
}

}  // namespace

Identity Identity::of(Connection& connection) {
  const std::array<std::string, 2> queries{kDatabaseQuery,
                                           "SELECT system_identifier FROM pg_control_system()"};
  const std::vector<Result> results = connection.try_each(queries, nullptr, {});
  const Result& database = results[0];
  const Result& system = results[1];
  if (database.has_failed()) throw database.failure();
  if (system.has_failed() && !is_withheld(system.failure())) throw system.failure();
  return {connection.to_utf8(database.text(0, 0)),
          static_cast<model::Oid>(std::stoul(database.text(0, 1))),
          system.has_failed() ? std::nullopt : std::optional(system.value()),
          model::array_elements(database.text(0, 2))};
}

bool Identity::is_same_as(const Identity& earlier) const {
  if (oid != earlier.oid) return false;
  if (system_identifier && earlier.system_identifier) {
    return system_identifier == earlier.system_identifier;
  }
  if (earlier.tables.empty()) return name == earlier.name;
  // Most of the tables that still have their names must have their OIDs too.
  int balance = 0;
  for (const std::string& table : earlier.tables) {
    const std::string hash = table.substr(0, table.find(':') + 1);
    for (const std::string& today : tables) {
      if (today.starts_with(hash)) balance += today == table ? 1 : -1;
    }
  }
  return balance > 0;
}

std::string Identity::description() const {
  return model::subst(R"("%s" (OID %s in %s))", name, oid,
                      system_identifier ? "cluster " + *system_identifier
                                        : "a cluster that withholds pg_control_system()");
}

}  // namespace spind::client::state
