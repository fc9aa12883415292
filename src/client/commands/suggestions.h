// The listing of suggestions.
#pragma once

#include <string>

#include "client/services/service.h"

namespace spind::client {

enum class Layout : std::uint8_t {
  kSingly,
  kInEntries,
  // These are all there are, so it can say which tenants lack one.
  kAllInEntries,
};

// JSON and CSV always have a row for each.
std::string render_suggestions(Service& service, const Options& options, const Rows& rows,
                               Layout layout);

}  // namespace spind::client
