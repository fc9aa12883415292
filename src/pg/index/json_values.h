// Sketches the scalars of a JSON example as the columns that they came from would be sketched.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/search/example.h"
#include "pg/server.h"

extern "C" {
#include "utils/jsonb.h"
}

namespace spind::pg {

inline std::string_view string_in(const JsonbValue& value) {
  return {value.val.string.val, static_cast<std::size_t>(value.val.string.len)};
}

// One for each type that some of the values can be read as.
std::vector<search::Summary> readings_of(std::span<const JsonbValue> values);

// The texts that a column which has the value may give for it in a trial.
search::Strings spellings_of(const JsonbValue& value);

}  // namespace spind::pg
