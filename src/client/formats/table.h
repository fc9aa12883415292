// Rows as a person reads them.
#pragma once

#include <string>
#include <string_view>

#include "client/rows.h"

namespace spind::client {

// A column that is null throughout is left out.  The last is wrapped to fit, so it is the place for
// long text.
std::string as_table(const Rows& rows, std::size_t line_width);

// Breaks one line at spaces, for a place that starts `indent` columns into each line.
std::string wrapped(std::string_view line, std::size_t indent, std::size_t width);

}  // namespace spind::client
