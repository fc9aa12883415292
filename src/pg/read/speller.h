// Keeps the values of columns that have few, so that a condition can name one.  Most keys of text
// are fingerprints, and the table is not read again.
//
// Like the encoder, this runs inside the executor: it can raise errors, and never throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/sort/chunk.h"
#include "pg/read/encoding.h"
#include "pg/server.h"

extern "C" {
#include "executor/tuptable.h"
#include "lib/stringinfo.h"
}

namespace spind::pg {

class Speller {
 public:
  // Spells nothing.
  Speller() = default;
  // Allocates in the current memory context, now and later.
  explicit Speller(std::span<const Encoding> encodings);

  // The key of the row's column i is keys[i * stride].
  void note_row(TupleTableSlot* row, const engine::Key* keys, std::size_t stride) {
    for (std::size_t i = watched_; i-- > 0;) {
      const engine::Key key = keys[columns_[i].position * stride];
      if (engine::is_fingerprint(key) && !note(columns_[i], key, row)) {
        columns_[i] = columns_[--watched_];
      }
    }
  }

  // Of the columns that have stayed within the limit.
  [[nodiscard]] engine::Spellings spellings() const;

 private:
  struct Column {
    std::size_t position;
    Encoding encoding;
    // The keys seen, and a hash table of their indexes plus one.  Null until there is a key.
    engine::Key* keys;
    std::uint16_t* slots;
    std::uint16_t count;
    StringInfoData texts;
  };

  // Returns false once the column has too many values.
  bool note(Column& column, engine::Key key, TupleTableSlot* row);

  MemoryContext context_ = nullptr;
  Column* columns_ = nullptr;
  std::size_t watched_ = 0;
};

}  // namespace spind::pg
