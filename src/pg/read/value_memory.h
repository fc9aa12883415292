// The memory that it takes to work on one value, estimated before that memory is taken.
//
// The server can only decompress, print or parse a value whole, and its stored size says little:
// an array of nulls takes 300 times as much to print.  The estimates err on the high side.  They
// take values of variable length, can raise errors, and allocate in the current context.
#pragma once

#include <cstddef>
#include <string_view>

#include "pg/server.h"

namespace spind::pg {

// To fetch and decompress it.
std::size_t memory_to_read(Datum value);
// To compare a text by its lower case, or by a collation's sort key.
std::size_t memory_to_fold(Datum text);
// To print it with this output function.  Gives up once the estimate is past `most`.
std::size_t memory_to_print(Oid output, Datum value, std::size_t most);
// To convert it to jsonb.
std::size_t memory_to_parse(std::string_view json);

}  // namespace spind::pg
