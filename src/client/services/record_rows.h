// Turns the core's records into rows, by the names of their fields.
#pragma once

#include <concepts>
#include <type_traits>

#include "client/rows.h"
#include "core/model/arrays.h"
#include "core/model/json.h"
#include "core/model/records.h"

namespace spind::client {

// From microseconds since 1970.
std::string time_as_text(model::Time time);

class RecordRows {
 public:
  // Commas separate the columns' names.  Any type after a name is passed over.
  explicit RecordRows(std::string_view columns);

  // Of two fields with one name, the later counts.
  template <typename Record>
  void add(const Record& record) {
    Cells& cells = rows.cells.emplace_back(rows.headings.size());
    Record::fields(record, [&](std::string_view name, const auto& value) {
      for (std::size_t column = 0; column < cells.size(); ++column) {
        if (rows.headings[column].name == name)
          cells[column] = cell_of(value, rows.headings[column]);
      }
    });
  }

  Rows rows;

 private:
  template <typename Value>
  static Cell cell_of(const std::optional<Value>& value, Heading& heading) {
    return value ? cell_of(*value, heading) : Cell();
  }

  template <typename Element>
  static Cell cell_of(const std::vector<Element>& list, Heading& heading) {
    Heading inner;
    heading.holds = std::is_arithmetic_v<Element> ? Holds::kNumbers : Holds::kTexts;
    return model::array_literal(model::spell_each(
        list, [&](const Element& each) { return cell_of(each, inner).value_or(""); }));
  }

  template <typename Value>
  static Cell cell_of(const Value& value, [[maybe_unused]] Heading& heading) {
    if constexpr (std::is_enum_v<Value>) {
      return model::name_of(value);
    } else if constexpr (std::same_as<Value, bool>) {
      heading.holds = Holds::kBoolean;
      return value ? "t" : "f";
    } else if constexpr (std::is_arithmetic_v<Value>) {
      // A Time is a number to the compiler, so only its name tells.
      heading.holds = heading.name.ends_with("_at") ? Holds::kTime : Holds::kNumber;
      return heading.holds == Holds::kTime ? time_as_text(static_cast<model::Time>(value))
                                           : model::as_json(value);
    } else {
      return value;
    }
  }
};

template <typename Record>
Rows rows_of(const std::vector<Record>& records, std::string_view columns) {
  RecordRows made(columns);
  for (const Record& record : records) made.add(record);
  return std::move(made.rows);
}

}  // namespace spind::client
