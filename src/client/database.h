// A connection to a database that has the extension.
#pragma once

#include "client/connection.h"
#include "core/model/arrays.h"

namespace spind::client {

class Database : public Connection {
 public:
  // Makes sure that the extension is there in a matching version.
  explicit Database(const Options& options);
  explicit Database(const Database* first)
      : Connection(first), extension_schema_(first->extension_schema_) {}

  // "@extschema@" in the statement stands for the extension's schema.  Whoever may create in that
  // schema can overload its functions, so cast each argument to its exact type.
  Result query(std::string_view sql, const Parameters& parameters = {},
               Watcher* watcher = nullptr) {
    return Connection::query(replaced(sql, "@extschema@", extension_schema_), parameters, watcher);
  }

 private:
  std::string extension_schema_;
};

}  // namespace spind::client
