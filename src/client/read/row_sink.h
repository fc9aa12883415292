// Turns the messages of a binary COPY into chunks.
#pragma once

#include <string_view>
#include <vector>

#include "client/read/nested_reader.h"
#include "client/read/statements.h"
#include "core/app/scan/harvest.h"
#include "core/engine/sort/chunker.h"

namespace spind::client {

class RowSink {
 public:
  RowSink(engine::Storage& storage, const engine::Tuning& tuning, const engine::Options& options,
          const Inventory& inventory, std::string_view oversized);

  void begin(engine::TableId table);
  // Returns whether the message held a row.  Throws Garbled.
  bool take(std::string_view message);
  // Its files can be read after flush().
  app::Harvest end();
  void flush() { spool_.flush(); }

 private:
  const Inventory& inventory_;
  std::string_view oversized_;
  bool keeps_spellings_;
  engine::Spool spool_;
  engine::TokenMaker maker_;
  engine::Chunker chunker_;
  nested::Shredder shredder_;
  std::vector<app::Speller> spellers_;
  std::vector<Decoder> decoders_;
  std::vector<NestedReader> readers_;
  app::Harvest harvest_;
};

}  // namespace spind::client
