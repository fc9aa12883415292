// Turns records into rows and back.  A record's fields() gives its table's columns.
#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "client/state/sqlite.h"
#include "core/model/arrays.h"

namespace spind::client::state {

// Says how a field of some type is declared, written and read.
template <typename Value>
struct Cell;

template <std::integral Number>
struct Cell<Number> {
  static std::string type(const char* /*name*/) { return "INTEGER"; }
  static void put(Statement& row, Number number) { row.bind(static_cast<std::int64_t>(number)); }
  static Number get(const Statement& row, int column) {
    const std::int64_t number = row.integer(column);
    if (static_cast<Number>(number) != number) row.fail_for_value(column);
    return static_cast<Number>(number);
  }
};

template <>
struct Cell<double> {
  // Under this name SQLite converts nothing.  As REAL, a zero would lose its sign.
  static std::string type(const char* /*name*/) { return "BLOB"; }
  static void put(Statement& row, double number) { row.bind(number); }
  static double get(const Statement& row, int column) { return row.real(column); }
};

template <>
struct Cell<std::string> {
  static std::string type(const char* /*name*/) { return "TEXT"; }
  static void put(Statement& row, const std::string& text) { row.bind(text); }
  static std::string get(const Statement& row, int column) { return std::string(row.text(column)); }
};

template <typename Enum>
requires std::is_enum_v<Enum>
struct Cell<Enum> {
  static constexpr auto kNames = names_of(Enum{});

  static std::string type(const char* name) {
    return model::subst("TEXT CHECK (%s IN ('%s'))", name, quoted_names());
  }
  static void put(Statement& row, Enum value) {
    row.bind(std::string_view(kNames.at(static_cast<std::size_t>(value))));
  }
  static Enum get(const Statement& row, int column) {
    const auto found = std::ranges::find(kNames, row.text(column));
    if (found == kNames.end()) row.fail_for_value(column);
    return static_cast<Enum>(found - kNames.begin());
  }

 private:
  static std::string quoted_names() {
    std::string list = kNames[0];
    for (std::size_t i = 1; i < kNames.size(); ++i) list += std::string("', '") + kNames[i];
    return list;
  }
};

template <>
struct Cell<model::Strings> {
  static std::string type(const char* /*name*/) { return "TEXT LIST"; }
  static void put(Statement& row, const model::Strings& texts) {
    row.bind(model::array_literal(texts));
  }
  static model::Strings get(const Statement& row, int column) {
    const std::string_view text = row.text(column);
    if (!text.starts_with('{') || !text.ends_with('}')) row.fail_for_value(column);
    return model::array_elements(text);
  }
};

template <std::integral Number>
struct Cell<std::vector<Number>> {
  static std::string type(const char* /*name*/) { return "TEXT LIST OF NUMBERS"; }
  static void put(Statement& row, const std::vector<Number>& numbers) {
    std::string list = "{";
    for (const Number number : numbers)
      (list += list.size() > 1 ? "," : "") += std::to_string(number);
    row.bind(list += '}');
  }
  static std::vector<Number> get(const Statement& row, int column) {
    std::vector<Number> numbers;
    for (const std::string& text : Cell<model::Strings>::get(row, column)) {
      const char* end = text.data() + text.size();
      const auto [stop, error] = std::from_chars(text.data(), end, numbers.emplace_back());
      if (stop != end || error != std::errc{}) row.fail_for_value(column);
    }
    return numbers;
  }
};

template <typename Value>
struct Cell<std::optional<Value>> {
  static constexpr bool kMayBeNull = true;

  static std::string type(const char* name) { return Cell<Value>::type(name); }
  static void put(Statement& row, const std::optional<Value>& value) {
    value ? Cell<Value>::put(row, *value) : row.bind(nullptr);
  }
  static std::optional<Value> get(const Statement& row, int column) {
    if (row.is_null(column)) return std::nullopt;
    return Cell<Value>::get(row, column);
  }
};

// The SQL for the table of one kind of record.
struct Table {
  std::string name;
  model::Strings definition;  // the statements that create it
  std::string insert;
  std::string select;  // the fields, and then the rowid
  int fields = 0;
};

template <typename Record>
Table table_for(const std::string& name, const model::Strings& indexed = {}) {
  using model::join, model::subst;
  model::Strings names, columns;
  const Record sample{};
  Record::fields(sample, [&]<typename Value>(const char* field, const Value& /*value*/) {
    constexpr bool kMayBeNull = requires { Cell<Value>::kMayBeNull; };
    names.emplace_back(field);
    columns.push_back(join({field, Cell<Value>::type(field), kMayBeNull ? "" : "NOT NULL"}, " "));
  });
  Table table{
      name,
      {subst("CREATE TABLE %s (\n  %s\n)", name, join(columns, ",\n  "))},
      subst("INSERT INTO %s VALUES (%s)", name, join(model::Strings(names.size(), "?"), ",")),
      subst("SELECT %s, rowid FROM %s", join(names, ", "), name),
      static_cast<int>(names.size())};
  for (const std::string& field : indexed) {
    table.definition.push_back(subst("CREATE INDEX %1_%2 ON %1 (%2)", name, field));
  }
  return table;
}

template <typename Record>
void insert(Sqlite& file, const Table& table, const Record& record) {
  Statement& row = file.cached(table.insert);
  Record::fields(record, [&]<typename Value>(const char* /*name*/, const Value& value) {
    Cell<Value>::put(row, value);
  });
  row.step();
}

template <typename Record>
Record record_in(const Statement& row) {
  Record record;
  int column = 0;
  Record::fields(record, [&]<typename Value>(const char* /*name*/, Value& value) {
    value = Cell<Value>::get(row, column++);
  });
  return record;
}

}  // namespace spind::client::state
