// Walks the arrays and documents of a row, and describes them to the shredder.
//
// This runs inside the executor.  It can both raise errors and throw, so it is called through
// entry_point() and owns nothing that has a destructor.
#pragma once

#include "core/engine/nested/shredder.h"
#include "pg/read/encoder.h"

extern "C" {
#include "utils/array.h"
#include "utils/jsonb.h"
}

namespace spind::pg {

// Returns null for the few json values that jsonb cannot hold, such as "\u0000" and 1e200000.
Jsonb* jsonb_from_json(Datum json);

class NestedReader {
 public:
  // Allocates in the current memory context, which must outlast the reader.
  NestedReader(const app::NestedEncoding& encoding, const engine::TokenMaker& maker,
               nested::Shredder& shredder);

  // The value is not null, and the shredder has started on its column.
  void read(Datum value);

 private:
  // Returns false if the value at hand has come to need more memory than it may have.
  bool afford(std::size_t bytes);
  void read_array(Datum value);
  void read_document(Datum value);
  void read_container(JsonbContainer* container);
  void read_json(const JsonbValue& value);

  app::NestedEncoding encoding_;
  ArrayMetaState layout_{};
  const engine::TokenMaker* maker_;
  nested::Shredder* shredder_;
  Encoder elements_;
  Encoder numbers_;
  Encoder booleans_;
  // For the value at hand, and what it has needed.
  MemoryContext scratch_;
  std::size_t needed_ = 0;
  bool met_oversized_value_ = false;
};

}  // namespace spind::pg
