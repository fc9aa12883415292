// Inserts rows into one of the extension's tables, a batch to a statement.  Going through INSERT
// keeps any index, trigger or publication that a DBA has added working.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>

#include "pg/server.h"

extern "C" {
#include "utils/tuplestore.h"
}

namespace spind::pg {

// Needs an SPI connection.  Must be finished, unless an error intervenes.
class RowWriter {
 public:
  // Rows will have this many columns, the table's first.
  RowWriter(Oid schema, const char* table, std::size_t columns);

  // Both copy the values.
  void add(Datum* values, bool* nulls);
  void add(std::initializer_list<std::optional<Datum>> row);
  void finish();

 private:
  void flush();

  std::string insert_;
  TupleDesc columns_ = nullptr;
  Tuplestorestate* batch_ = nullptr;
  std::size_t rows_ = 0;
};

}  // namespace spind::pg
