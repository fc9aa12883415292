// Proves that some blocks of a table have the rows that they had, without looking at a row.
//
// A run notes the end of the WAL, and after that keeps only ranges whose pages are all-visible:
// those hold just the rows that its snapshot saw, and that any other will see.  Each change to a
// page gives it an LSN beyond that mark.  The change also clears the page's bit in the visibility
// map, and to set a bit again moves the LSN of the map's page.  So where the bits are set and that
// LSN has not passed the mark, 256 MB are proved by one page.  Elsewhere the pages' own LSNs
// decide.
#pragma once

#include <cstdint>

#include "pg/compat.h"

namespace spind::pg {

// These need a lock on the table, and a snapshot that holds vacuum back.

// Whether the argument above holds for this table.
bool can_prove_unchanged(Relation table);

bool is_all_visible(Oid table, BlockRange blocks);

// The blocks must have been all-visible at some time after the mark.  Adds the pages that it has
// read to the count.
bool is_unchanged_since(XLogRecPtr mark, Oid table, BlockRange blocks, BufferAccessStrategy ring,
                        std::uint64_t& pages_read);

}  // namespace spind::pg
