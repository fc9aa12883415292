// One-dimensional arrays in PostgreSQL's text format.
#pragma once

#include <string>
#include <string_view>

#include "core/model/text.h"

namespace spind::model {

// Quotes an element only where the server would.
std::string array_literal(const Strings& elements);
// The array must be as the server prints it.  A null element reads as the word NULL.
Strings array_elements(std::string_view literal);

}  // namespace spind::model
