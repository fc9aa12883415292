// Between the user's UTF-8 and the database's encoding, which the core works in.  Each call takes
// at most one round trip, and none for ASCII.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/connection.h"
#include "client/rows.h"
#include "core/app/calls.h"

namespace spind::client {

class Transcoder {
 public:
  // From now on the connection uses the database's encoding.
  explicit Transcoder(Connection& connection);

  std::string inward(const std::string& text);
  Strings inward(const Strings& texts);
  app::NamedSide inward(const app::NamedSide& side) { return {side.table, inward(side.columns)}; }
  template <typename Value>
  std::optional<Value> inward(const std::optional<Value>& value) {
    return value ? std::optional(inward(*value)) : std::nullopt;
  }

  std::string outward(const std::string& text) { return connection_.to_utf8(text); }
  Rows outward(Rows rows);
  // Leaves the text as it is if the server cannot be asked.
  Failure outward(Failure failure);
  // Converts them where they are.
  void outward(const std::vector<Cell*>& cells);

 private:
  Connection& connection_;
};

void add_cells(Rows& rows, std::vector<Cell*>& cells);

}  // namespace spind::client
