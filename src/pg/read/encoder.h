// Makes the keys of one column's values.
//
// This runs inside the executor, once for every value read.  It can raise errors, so nothing in it
// has a destructor; it never throws; and what it allocates is the caller's to free.
#pragma once

#include <string_view>

#include "engine/key_maker.h"
#include "pg/read/encoding.h"
#include "pg/read/speller.h"
#include "pg/server.h"

extern "C" {
#include "executor/tuptable.h"
}

namespace spind::pg {

class Encoder {
 public:
  // Allocates in the current memory context, which must outlast the encoder.
  Encoder(const Encoding& encoding, const engine::KeyMaker& maker);

  // From now on, it gets the texts and uuids whose keys are fingerprints.
  void spell_with(Speller* speller) { speller_ = speller; }

  // Writes the key of the row's column i, by encoders[i], to keys[i * stride].
  static void encode_row(Encoder* encoders, TupleTableSlot* row, engine::Key* keys,
                         std::size_t stride);
  // The key of one value, which is not null.
  engine::Key encode_value(Datum value);

 private:
  // Printing is slow, and enums, dates and flags repeat.
  struct Remembered {
    Datum value;
    engine::Key key;
    bool is_set;
  };

  template <typename Values>
  engine::Key encode(Values& values, int column);
  engine::Key encode_datum(Datum value);
  engine::Key printed(Datum value);
  [[nodiscard]] engine::Key string(std::string_view value) const;
  [[nodiscard]] engine::Key uuid(Datum value) const;

  Encoding encoding_;
  const engine::KeyMaker* maker_;
  FmgrInfo function_{};
  Remembered* remembered_ = nullptr;
  Speller* speller_ = nullptr;
};

}  // namespace spind::pg
