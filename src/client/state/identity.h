// Tells databases apart.  Records hold OIDs, so two are the same if their OIDs mean the same: a
// standby is, at any address, and a restored dump is not.
#pragma once

#include <optional>
#include <string>

#include "client/connection.h"
#include "core/model/types.h"

namespace spind::client::state {

struct Identity {
  std::string name;  // in UTF-8; only for people
  model::Oid oid = 0;
  // Absent if the role may not ask for it.
  std::optional<std::string> system_identifier;
  // For that case, a sample of the tables: a hash of the name, a colon and the OID.
  model::Strings tables;

  static Identity of(Connection& connection);

  [[nodiscard]] bool is_same_as(const Identity& earlier) const;
  [[nodiscard]] std::string description() const;

  static void fields(auto& self, auto&& visit) {
    visit("name", self.name);
    visit("database_oid", self.oid);
    visit("system_identifier", self.system_identifier);
    visit("tables", self.tables);
  }
};

}  // namespace spind::client::state
