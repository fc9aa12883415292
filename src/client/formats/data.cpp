#include "client/formats/data.h"

#include "client/formats/utf8.h"
#include "core/model/arrays.h"
#include "core/model/json.h"

namespace spind::client {
namespace {

using namespace model;

bool looks_like_formula(std::string_view cell) {
  const bool is_negative_number =
      cell.size() > 1 && cell[0] == '-' && cell.find_first_not_of("0123456789.", 1) == cell.npos;
  if (is_negative_number) return false;
  if (cell.find_first_of("\t\r\n") == 0) return true;
  // Some spreadsheets take the full-width signs too.
  for (const char* sign : {"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"}) {
    if (trimmed(cell).starts_with(sign)) return true;
  }
  return false;
}

// Quotes keep the empty string apart from a null, and a cell whole where ";" separates cells.
std::string csv_cell(std::string cell) {
  if (looks_like_formula(cell)) cell.insert(0, "'");
  if (!cell.empty() && cell.find_first_of(",;\"\t\r\n") == cell.npos) return cell;
  return '"' + replaced(cell, "\"", "\"\"") + '"';
}

std::string json_value(const Cell& cell, Holds holds) {
  if (!cell) return "null";
  switch (holds) {
    case Holds::kNumber:
      // JSON has no number for NaN or infinity.
      return cell->find_first_of("0123456789") != std::string::npos ? *cell : as_json(*cell);
    case Holds::kJson:
      return *cell;
    case Holds::kBoolean:
      return as_json(*cell == "t");
    case Holds::kTime:
      return as_json(replaced(*cell, " ", "T") + ":00");
    case Holds::kTexts:
      return as_json(array_elements(*cell));
    case Holds::kNumbers:
      return '[' + join(array_elements(*cell), ",") + ']';
    case Holds::kText:
      break;
  }
  return as_json(*cell);
}

}  // namespace

std::string as_csv(const Rows& rows) {
  std::string csv = join(spell_each(rows.headings, std::mem_fn(&Heading::name)), ",") + '\n';
  for (const Cells& row : rows.cells) {
    for (const Cell& cell : row) {
      if (&cell != row.data()) csv += ',';
      if (cell) csv += csv_cell(*cell);
    }
    csv += '\n';
  }
  return as_valid_utf8(csv);
}

std::string as_json_array(const Rows& rows) {
  const auto as_object = [&](const Cells& row) {
    Strings members;
    for (size_t column = 0; column < row.size(); ++column) {
      const auto& [name, holds] = rows.headings[column];
      members.push_back(as_json(name) + ':' + json_value(row[column], holds));
    }
    return '{' + join(members, ",") + '}';
  };
  return as_valid_utf8('[' + join(spell_each(rows.cells, as_object), ",\n ") + ']', kInStrings);
}

}  // namespace spind::client
