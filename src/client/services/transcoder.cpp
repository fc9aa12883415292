#include "client/services/transcoder.h"

#include <algorithm>

#include "client/formats/utf8.h"
#include "core/model/arrays.h"

namespace spind::client {

Transcoder::Transcoder(Connection& connection) : connection_(connection) {
  connection.use_server_encoding();
}

// What goes straight into the state file never meets the server's own check.
std::string Transcoder::inward(const std::string& text) {
  if (connection_.server_encoding() != "SQL_ASCII" && !is_valid_utf8(text)) {
    throw Failure{"invalid byte sequence for encoding \"UTF8\"",
                  "Arguments and files must be in UTF-8."};
  }
  return connection_.from_utf8(text);
}

Strings Transcoder::inward(const Strings& texts) {
  return array_elements(inward(array_literal(texts)));
}

void Transcoder::outward(const std::vector<Cell*>& cells) {
  if (connection_.server_encoding() == "UTF8") return;
  std::vector<std::string*> places;
  for (Cell* cell : cells) {
    const auto is_high = [](char byte) { return (byte & 0x80) != 0; };
    if (*cell && std::ranges::any_of(**cell, is_high)) places.push_back(&**cell);
  }
  Strings converted = array_elements(
      outward(array_literal(spell_each(places, [](const std::string* text) { return *text; }))));
  for (std::size_t i = 0; i < places.size(); ++i) *places[i] = std::move(converted.at(i));
}

Rows Transcoder::outward(Rows rows) {
  std::vector<Cell*> cells;
  add_cells(rows, cells);
  outward(cells);
  return rows;
}

Failure Transcoder::outward(Failure failure) {
  try {
    const Strings parts =
        array_elements(outward(array_literal({failure.message, failure.hint, failure.detail})));
    return {parts.at(0), parts.at(1), parts.at(2), failure.sqlstate};
  } catch (const Failure&) {
    return failure;
  }
}

void add_cells(Rows& rows, std::vector<Cell*>& cells) {
  for (Cells& row : rows.cells) {
    for (Cell& cell : row) cells.push_back(&cell);
  }
}

}  // namespace spind::client
