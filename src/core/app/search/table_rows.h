// Reads rows for the trials of a search, as the caller and within a budget.
#pragma once

#include <map>
#include <string>

#include "core/app/reader.h"
#include "core/search/matcher.h"
#include "core/search/row_pool.h"

namespace spind::app {

// What a document gets of a column.
std::string for_json(const Operand& operand, const std::string& source);

// Loads the table.
Attnums readable_columns(Reader& reader, Oid id);

// Gives the fields of an example that is a table or view the values of its first rows, if it can.
void add_first_rows(Reader& reader, Oid table, const Attnums& columns, search::Relation& relation);

class TableRows final : public search::Tables {
 public:
  TableRows(Reader& reader, const search::Matcher& matcher, const search::Example& example);

  const Attnums& columns_of(Oid table) override;
  std::optional<std::vector<Cells>> fetch(search::Fetch& fetch) override;

 private:
  Reader& reader_;
  const search::Matcher& matcher_;
  // Longer values are in no key, and not in the example.
  std::size_t longest_ = 1024;
  std::int64_t queries_left_;
  std::int64_t rows_left_;
  std::map<Oid, Attnums> columns_;
  std::map<std::string, std::optional<std::vector<Cells>>> answers_;
};

}  // namespace spind::app
