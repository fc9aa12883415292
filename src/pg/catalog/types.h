// What the core asks about types, from the server's caches.
#pragma once

#include <string>

#include "core/app/scan/encoding.h"
#include "pg/server.h"

namespace spind::pg {

using app::Compare;
using app::Encoding;
using app::Method;

class ServerTypes final : public app::Types {
 public:
  app::BaseType base_of(Oid type) override;
  std::string title_of(Oid type) override;
  bool is_deterministic(Oid collation) override;
  bool is_like(const std::string& name, const std::string& pattern) override;
};

}  // namespace spind::pg
