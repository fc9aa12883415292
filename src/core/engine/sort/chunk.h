// A chunk: some rows of a table, stored by column.
//
//   | sorted run | codes | sorted run | codes | ... | segment | segment | ... |
//
// A column is stored as a sorted run, which is all that the first level merges, and as a code for
// each row, which lets later levels line the rows up again.  Codes take one byte if there are few
// distinct tokens, and otherwise two.  The segments locate both.  They are records of equal size,
// so that nothing about a chunk's columns has to stay in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/engine/files/sorted_run.h"
#include "core/engine/files/storage.h"
#include "core/engine/options.h"
#include "core/engine/sort/dictionary.h"
#include "core/engine/token.h"

namespace spind::engine {

struct Chunk {
  std::uint64_t rows = 0;
  Extent first_segment;
  // Empty in most: one chunk holds the spellings of all that were read with it.
  Extent spellings{};
  // With a cache: tells it from the table's other chunks, and is the same in the next run.
  std::uint64_t place = 0;
};

using Chunks = std::vector<Chunk>;

inline std::uint64_t rows_in(std::span<const Chunk> chunks) {
  std::uint64_t rows = 0;
  for (const Chunk& chunk : chunks) rows += chunk.rows;
  return rows;
}

// By column, texts whose tokens are fingerprints, each followed by a zero byte.
using Spellings = std::vector<std::string>;

std::vector<std::string> load_spellings(Storage& storage, const Chunk& chunk, std::size_t column);

struct Segment {
  SortedRun sorted_run;
  Extent codes;
  // With a cache: of the rows, in their order.
  Token digest{};
};

Segment load_segment(Storage& storage, const Chunk& chunk, std::size_t column);

// Of all the rows of a column, whatever the order of the chunks.  Needs chunks that keep their
// rows.
Token digest_of_column(Storage& storage, const Chunks& chunks, std::size_t column);

// One column of one chunk, in memory.
struct ChunkColumn {
  Buffer<Token> dictionary;
  std::vector<Code> codes;
};

void load_column(Storage& storage, const Chunk& chunk, std::size_t column, ChunkColumn& out);

// Writes chunks column by column.
class ChunkWriter {
 public:
  ChunkWriter(Spool& spool, const Tuning& tuning, bool keep_rows)
      : spool_(spool),
        writer_(spool, tuning.block_records),
        keep_rows_(keep_rows),
        keep_digests_(tuning.has_cache),
        dictionary_(keep_rows) {}

  void add_column(std::span<const Token> rows);
  Chunk finish(std::uint64_t rows);

 private:
  Extent write_codes();

  Spool& spool_;
  SortedRunWriter writer_;
  bool keep_rows_;
  bool keep_digests_;
  Dictionary dictionary_;
  std::vector<std::uint8_t> short_codes_;
  std::vector<Segment> segments_;
};

}  // namespace spind::engine
