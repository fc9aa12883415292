// Walks the arrays and documents of a column, and describes them to the shredder.
//
// A JSON library would not do: it rounds numbers, or insists on UTF-8.  And what jsonb prints is
// valid, and has just one form.
#pragma once

#include <string>
#include <string_view>

#include "client/read/decoder.h"
#include "core/engine/nested/shredder.h"

namespace spind::client {

class NestedReader {
 public:
  NestedReader(const app::NestedEncoding& encoding, const engine::TokenMaker& maker,
               nested::Shredder& shredder);

  // The shredder has started on its column.
  void read(std::string_view field);

 private:
  void read_array(Wire array);
  void read_document(std::string_view printed);
  void read_value();
  void read_container(nested::Kinds kind, char end);
  void skip_container();
  const std::string& take_string();
  char take();

  app::NestedEncoding encoding_;
  const engine::TokenMaker* maker_;
  nested::Shredder* shredder_;
  Decoder elements_;
  Decoder numbers_;
  Decoder booleans_;
  // Of the document at hand.
  std::string_view rest_;
  std::string string_;
};

}  // namespace spind::client
