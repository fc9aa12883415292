// Makes the tokens of one column's values.
//
// This runs inside the executor, once for every value read.  It can raise errors, so nothing in it
// has a destructor; it never throws; and what it allocates is the caller's to free.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/app/scan/speller.h"
#include "core/engine/headroom.h"
#include "core/engine/token_maker.h"
#include "pg/catalog/types.h"

extern "C" {
#include "executor/tuptable.h"
}

namespace spind::pg {

class Encoder {
 public:
  // Allocates in the current memory context, which must outlast the encoder.
  Encoder(const Encoding& encoding, const engine::TokenMaker& maker,
          std::size_t value_memory = SIZE_MAX);

  // Whether a value would have taken more than `value_memory`.  If so, the tokens mean nothing.
  [[nodiscard]] bool met_oversized_value() const { return most_needed_ > value_memory_; }
  // Whether one would have with the least memory that a run can have.
  [[nodiscard]] bool met_large_value() const { return most_needed_ > engine::value_memory(0); }

  // From now on, it gets the texts and uuids whose tokens are fingerprints.
  void spell_with(app::Speller* speller);

  // Writes the token of the row's column i, by encoders[i], to tokens[i * stride].
  static void encode_row(Encoder* encoders, TupleTableSlot* row, engine::Token* tokens,
                         std::size_t stride);
  // The token of one value, which is not null.
  engine::Token encode_value(Datum value);

 private:
  // Printing is slow, and enums, dates and flags repeat.
  struct Remembered {
    Datum value;
    engine::Token token;
    bool is_set;
  };

  template <typename Values>
  engine::Token encode(Values& values, int column);
  engine::Token encode_datum(Datum value);
  engine::Token encode_within_memory(Datum value);
  [[nodiscard]] std::size_t memory_for(Datum& value) const;
  engine::Token converted(Datum value);
  engine::Token printed(Datum value);
  [[nodiscard]] engine::Token string(std::string_view value) const;

  Encoding encoding_;
  const engine::TokenMaker* maker_;
  FmgrInfo function_{};
  Remembered* remembered_ = nullptr;
  app::Speller* speller_ = nullptr;
  std::size_t value_memory_;
  bool is_bounded_;
  std::size_t most_needed_ = 0;
  MemoryContext context_ = CurrentMemoryContext;
  // Emptied after each value, as a row or an array can hold many large ones.
  MemoryContext scratch_ = nullptr;
};

}  // namespace spind::pg
