// A value's token can change while its page does not: an enum gets another label, or a collation
// another version.
#pragma once

#include <optional>

#include "core/app/scan/encoding.h"
#include "core/engine/token.h"

namespace spind::pg {

// A digest of the encoding and of all in the catalogs that its tokens depend on.  Nothing if that
// cannot be told, as for a regclass, which prints as a name.
std::optional<engine::Token> meaning_of(const app::Encoding& encoding);

}  // namespace spind::pg
