// Packs the tuples of one chunk into a word each, which is much cheaper than making their tokens.
//
// With codebooks the word is exact: the parts' codes are its digits.  Without, it is a hash, and so
// proves only that tuples differ.  A column is loaded once for all the combinations of a chunk.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/engine/combine/codebook.h"
#include "core/engine/data.h"
#include "core/engine/job.h"

namespace spind::engine {

using Word = std::uint64_t;

class Packer {
 public:
  Packer(Workspace& workspace, bool null_is_value);

  void open(const Chunk& chunk);
  // Takes two columns or more.  Returns a word for each row that has a value, valid until the next
  // call.
  std::span<const Word> pack(const Positions& columns, const Codebooks& books = {});
  // The fingerprint of the tuple that has this place among those words.
  Token token_at(std::size_t place);

 private:
  // A column's words by its chunk's codes.
  struct Part {
    const ChunkColumn* column;
    const Word* words;
  };

  void forget();
  const ChunkColumn& column_at(std::size_t position);
  Part part_of(std::size_t position, const Codebook* book);
  void look_up(std::span<const Token> tokens, const Codebook& book, Word* codes);
  void drop_nulls();

  Process& process_;
  Tuning tuning_;
  bool null_is_value_;
  Chunk chunk_;
  // What is loaded of the chunk.  The memory behind it serves the next one too.
  std::map<std::size_t, const ChunkColumn*> columns_;
  std::map<std::pair<std::size_t, std::uint64_t>, Part> parts_;
  std::deque<ChunkColumn> column_memory_;
  std::deque<Buffer<Word>> part_memory_;
  std::map<ColumnId, std::vector<Token>> lists_;
  std::size_t listed_bytes_ = 0;
  // Of the last pack().  The rows are listed only if some had a null.
  std::vector<Part> used_;
  Buffer<Word> words_;
  Buffer<Code> rows_;
  std::vector<Token> tuple_;
};

}  // namespace spind::engine
