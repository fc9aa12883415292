// The SQL that reads a table.  Most values come in their binary form.  The server prints, folds or
// hashes those whose equality only it knows.
#pragma once

#include <cstdint>
#include <string>

#include "client/read/inventory.h"
#include "core/engine/token_maker.h"

namespace spind::client {

// Some rows of a table, or of one of its partitions.
struct Piece {
  engine::TableId table = 0;
  const Source* source = nullptr;
  std::uint64_t first_block = 0;
  std::uint64_t blocks = 0;
  // Then it goes on to the end, wherever that is.
  bool is_last = true;
  // Those received before the statement gave way.
  std::uint64_t rows_taken = 0;
};

class Statements {
 public:
  // A value of more than `most_bytes` is replaced by oversized().
  Statements(const ServerFacts& facts, const Inventory& inventory, const engine::TokenMaker& maker,
             std::size_t most_bytes);

  // What must be in force for copy().
  [[nodiscard]] static std::string settings_for(const Source& source, const std::string& user_path);
  // The table's columns, and then those that are searched inside.
  [[nodiscard]] std::string copy(const Piece& piece) const;
  // Yields is_intact: whether the source is still as the snapshot knows it.  If not, the rows may
  // be missing or be others.  It must follow the copy while that still holds its locks.
  [[nodiscard]] std::string check(const Piece& piece) const;

  [[nodiscard]] const std::string& oversized() const { return oversized_; }

 private:
  struct Field {
    std::string sql;
    bool may_be_large = false;
    bool is_printed = false;
  };

  [[nodiscard]] Field field_for(const app::Encoding& encoding, const std::string& value) const;
  [[nodiscard]] Field field_for(const app::NestedEncoding& encoding,
                                const std::string& value) const;

  const ServerFacts& facts_;
  const Server& server_ = facts_.server;
  const Inventory& inventory_;
  const engine::TokenMaker& maker_;
  std::size_t most_bytes_;
  std::string oversized_;
};

}  // namespace spind::client
