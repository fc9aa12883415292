// Prints rows in the format that --format asks for, and where --output says.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "client/services/service.h"

namespace spind::client {

// A column of the text format.  A person reads fewer columns than a script gets.
struct Shown {
  Shown(const char* name) : Shown(name, name) {}  // NOLINT(google-explicit-constructor)
  Shown(const char* name, const char* source)
      : heading{name}, cell([source](const Row& row) { return row[source]; }), source(source) {}
  Shown(const char* name, Holds holds, std::function<Cell(const Row&)> cell)
      : heading{name, holds}, cell(std::move(cell)) {}

  Heading heading;
  std::function<Cell(const Row&)> cell;
  const char* source = nullptr;  // the column whose type it has
};

// Null where the source is 0.
Shown unless_zero(const char* name, const char* source);

// The names in some rows, as SQL spells them.
class Speller {
 public:
  // Both must outlast it.  It asks the service only when it is first used.
  Speller(Service& service, const Rows& rows) : service_(service), rows_(rows) {}

  const std::string& quoted(const std::string& name);
  // "schema.table (columns)", for the side "dep" or "ref".
  std::string side(const Row& row, const std::string& which);
  // "schema.table (columns) WHERE condition -> parent (columns)".
  std::string relationship(const Row& row, const Cell& condition);

  // A column of those, each followed by any note.
  Shown relationships(bool with_notes = false);
  // The columns for a dependency, which has no condition.
  std::vector<Shown> dependencies();

 private:
  Service& service_;
  const Rows& rows_;
  std::map<std::string, std::string> quoted_;
};

// As JSON or CSV, which have all columns.
std::string as_data(const Options& options, const Rows& rows);
std::string render(const Options& options, const Rows& rows, const std::vector<Shown>& columns,
                   const char* when_empty = "");

// Returns the exit status.
int print(const Options& options, const std::string& text);

// The columns that the output may fill, or SIZE_MAX if it does not go to a terminal.
std::size_t output_width(const Options& options);

}  // namespace spind::client
