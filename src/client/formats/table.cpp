#include "client/formats/table.h"

#include <libpq-fe.h>

#include <algorithm>

#include "client/output.h"

namespace spind::client {
namespace {

// One huge value must not widen every other row.
constexpr size_t kMaxAlignedWidth = 80;
constexpr size_t kMinWrappedWidth = 20;

// The bytes at the start of the text that fill at most `room` columns; takes those from `room`.
size_t take_columns(std::string_view text, size_t& room) {
  static const int utf8 = pg_char_to_encoding("UTF8");
  size_t bytes = 0;
  while (bytes < text.size()) {
    const size_t width = std::max(0, PQdsplen(&text[bytes], utf8));
    if (width > room) break;
    room -= width;
    bytes += PQmblenBounded(&text[bytes], utf8);
  }
  return bytes;
}

size_t display_width(std::string_view text) {
  size_t room = SIZE_MAX;
  take_columns(text, room);
  return SIZE_MAX - room;
}

}  // namespace

std::string as_table(const Rows& rows, size_t line_width) {
  std::vector<size_t> shown;
  for (size_t column = 0; column < rows.headings.size(); ++column) {
    const auto has_value = [&](const Cells& row) { return row[column].has_value(); };
    if (std::ranges::any_of(rows.cells, has_value)) shown.push_back(column);
  }
  model::Strings lines(rows.size() + 2);
  size_t indent = 0;
  for (const size_t column : shown) {
    const auto& [name, holds] = rows.headings[column];
    model::Strings cells = {name, ""};
    for (const Cells& row : rows.cells) cells.push_back(printable(row[column].value_or("")));
    size_t width = 0;
    for (const std::string& cell : cells) width = std::max(width, display_width(cell));
    width = std::min(width, kMaxAlignedWidth);
    const bool is_last = column == shown.back();
    if (is_last && line_width > indent) width = std::min(width, line_width - indent);
    cells[1].assign(width, '-');

    for (size_t line = 0; line < lines.size(); ++line) {
      const std::string& cell = cells[line];
      const std::string padding(width - std::min(width, display_width(cell)), ' ');
      lines[line] += holds == Holds::kNumber ? padding + cell
                     : is_last               ? wrapped(cell, indent, line_width)
                                             : cell + padding;
      lines[line] += "  ";
    }
    indent += width + 2;
  }
  std::string table;
  for (const std::string& line : lines) {
    table.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return table;
}

std::string wrapped(std::string_view line, size_t indent, size_t width) {
  if (width < indent + kMinWrappedWidth) return std::string(line);
  std::string lines;
  for (size_t hanging = 0;; hanging = 2) {
    size_t room = width - indent - hanging;
    const size_t fitting = take_columns(line, room);
    if (fitting == line.size()) break;
    // A relationship reads best when it is broken between its parts.
    size_t end = line.npos;
    for (const char* place : {" -> ", " WHERE ", " "}) {
      if (end == line.npos || end == 0) end = line.rfind(place, fitting);
    }
    if (end == line.npos || end == 0) end = line.find(' ', fitting);
    if (end == line.npos) break;
    lines.append(line.substr(0, end)).append("\n").append(indent + 2, ' ');
    line.remove_prefix(end + 1);
  }
  return lines.append(line);
}

}  // namespace spind::client
