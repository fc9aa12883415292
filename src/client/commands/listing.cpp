#include "client/commands/listing.h"

#include <unistd.h>

#include "client/formats/data.h"
#include "client/formats/numbers.h"
#include "client/formats/table.h"
#include "client/output.h"

namespace spind::client {
namespace {

// As "explain" takes them, so that an array's elements or a JSON path stay readable.
std::string as_typed(const Strings& columns) {
  const auto spell = [](const std::string& name) {
    const bool is_plain =
        name.find_first_of(" \"(") != 0 && name.find(',') == name.npos && !name.ends_with(' ');
    return is_plain ? name : '"' + replaced(name, "\"", "\"\"") + '"';
  };
  return join(spell_each(columns, spell), ", ");
}

bool has_names(std::string_view column) {
  for (const char* ending : {"schema", "schemas", "table", "tables", "_name", "ref_columns"}) {
    if (column.ends_with(ending)) return true;
  }
  return false;
}

std::set<std::string> names_in(const Rows& rows) {
  std::set<std::string> names;
  for (const auto& [column, holds] : rows.headings) {
    if (!has_names(column)) continue;
    for (const Row& row : rows.each()) {
      const Strings list = holds == Holds::kTexts ? row.list(column) : Strings{row.text(column)};
      names.insert(list.begin(), list.end());
    }
  }
  return names;
}

}  // namespace

Shown unless_zero(const char* name, const char* source) {
  return {name, Holds::kNumber,
          [source](const Row& row) { return row[source] != "0" ? row[source] : Cell(); }};
}

const std::string& Speller::quoted(const std::string& name) {
  if (quoted_.empty()) quoted_ = service_.quoted(names_in(rows_));
  return quoted_.at(name);
}

std::string Speller::side(const Row& row, const std::string& which) {
  return subst("%s.%s (%s)", quoted(row.text(which + "_schema")),
               quoted(row.text(which + "_table")), as_typed(row.list(which + "_columns")));
}

std::string Speller::relationship(const Row& row, const Cell& condition) {
  const bool is_one_schema = row["ref_schema"] == row["dep_schema"];
  return subst(
      "%s%s -> %s", side(row, "dep"), condition ? " WHERE " + *condition : "",
      side(row, "ref").substr(is_one_schema ? quoted(row.text("ref_schema")).size() + 1 : 0));
}

Shown Speller::relationships(bool with_notes) {
  return {"relationship", Holds::kText, [this, with_notes](const Row& row) {
            return join({relationship(row, row["condition"]), with_notes ? row.text("note") : ""},
                        ": ");
          }};
}

std::vector<Shown> Speller::dependencies() {
  return {
      {"fk_score", Holds::kNumber, [](const Row& row) { return rounded(row["fk_score"], 2); }},
      {"coverage", Holds::kNumber, [](const Row& row) { return truncated(row["coverage"], 4); }},
      "violations",
      {"dependency", Holds::kText, [this](const Row& row) { return relationship(row, {}); }}};
}

std::string as_data(const Options& options, const Rows& rows) {
  return options.format() == "csv" ? as_csv(rows) : as_json_array(rows) + '\n';
}

std::string render(const Options& options, const Rows& rows, const std::vector<Shown>& columns,
                   const char* when_empty) {
  if (options.format() != "text") return as_data(options, rows);
  if (rows.empty()) return std::string(when_empty) + '\n';
  Rows shown{{}, std::vector<Cells>(rows.size())};
  for (const auto& [heading, cell, source] : columns) {
    const Holds holds =
        source != nullptr ? rows.headings[place_of(rows.headings, source)].holds : heading.holds;
    shown.headings.push_back({heading.name, holds});
    for (std::size_t row = 0; row < rows.size(); ++row) {
      Cell& value = shown.cells[row].emplace_back(cell({rows.headings, rows.cells[row]}));
      if (value && holds == Holds::kTime) value = value->substr(0, value->rfind(':')) + " UTC";
    }
  }
  return as_table(shown, output_width(options));
}

int print(const Options& options, const std::string& text) {
  write_output(options.value("output"), text);
  return kSuccess;
}

std::size_t output_width(const Options& options) {
  const bool is_on_screen = is_standard_output(options.value("output")) && isatty(STDOUT_FILENO);
  return is_on_screen ? terminal_width(STDOUT_FILENO) : SIZE_MAX;
}

}  // namespace spind::client
