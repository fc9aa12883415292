// Runs queries on the tables of the index.  Only their owner may touch them, so each statement runs
// as that role, and what may be shown is decided afterwards, as the caller.
#pragma once

#include <cstring>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "core/search/index.h"
#include "pg/datums.h"
#include "pg/read/row_values.h"
#include "pg/spi.h"
#include "pg/store/extension.h"

extern "C" {
#include "catalog/pg_type.h"
#include "utils/array.h"
}

namespace spind::pg {

// One row of a query, whose columns are taken in order.
class Row {
 public:
  Row(const Datum* values, const bool* nulls) : values_(values), nulls_(nulls) {}

  [[nodiscard]] bool next_is_null() const { return nulls_[next_]; }
  Datum datum() { return values_[next_++]; }
  ItemPointer place() { return reinterpret_cast<ItemPointer>(DatumGetPointer(datum())); }
  Oid oid() { return DatumGetObjectId(datum()); }
  int16 smallint() { return DatumGetInt16(datum()); }
  int64 bigint() { return DatumGetInt64(datum()); }
  double number() { return DatumGetFloat8(datum()); }
  bool boolean() { return DatumGetBool(datum()); }
  std::string text() {
    const Datum stored = datum();
    return std::string(guarded([&] { return contents_of(stored); }));
  }

  // The array has no nulls.
  template <typename Element>
  std::vector<Element> array() {
    const Datum stored = datum();
    ArrayType* flat = guarded([&] { return DatumGetArrayTypeP(stored); });
    const auto* first = reinterpret_cast<const Element*>(ARR_DATA_PTR(flat));
    std::vector<Element> elements(first, first + (ARR_NDIM(flat) == 1 ? ARR_DIMS(flat)[0] : 0));
    if (PointerGetDatum(flat) != stored) pfree(flat);
    return elements;
  }

  search::Sample sample() { return {array<search::Hash>(), boolean()}; }

 private:
  const Datum* values_;
  const bool* nulls_;
  std::size_t next_ = 0;
};

// An array of fixed-width elements.
Parameter packed_array(Oid element_type, const void* elements, std::size_t count,
                       std::size_t width);
template <typename Element>
Parameter packed_array(Oid element_type, const std::vector<Element>& elements) {
  return packed_array(element_type, elements.data(), elements.size(), sizeof(Element));
}

// The tables and the column numbers of some columns.
std::pair<Parameter, Parameter> address_arrays(std::span<const search::ColumnAddress> addresses);

class IndexTables {
 public:
  using Parameters = std::initializer_list<Parameter>;
  using Visitor = std::function<void(Row)>;

  enum class Mode : std::uint8_t {
    kScan,
    kLookup,  // by index, whatever the statistics say, which a new index does not have yet
    kGather,  // the same, for rows so many that they are best visited in stored order
  };

  // A writer's statements see what those before them wrote.  A reader's share one snapshot.
  IndexTables(const Extension& extension, bool is_writer);

  [[nodiscard]] const Extension& extension() const { return extension_; }

  // Waits for other writers, and keeps them out until the transaction ends.
  void lock() const;

  // These need an SPI connection and a safe search_path.  The visitor runs as the caller, and
  // may set `is_done`.
  [[nodiscard]] SPIPlanPtr prepare(const std::string& sql, Parameters parameters) const;
  void visit(SPIPlanPtr plan, Mode mode, Parameters parameters, const Visitor& visitor,
             const bool& is_done = false) const;
  void visit(const std::string& sql, Mode mode, Parameters parameters, const Visitor& visitor,
             const bool& is_done = false) const;

 private:
  const Extension& extension_;
  Oid sketches_;
  bool is_writer_;
};

// Gives the action what IndexTables needs.
void with_index_tables(const std::function<void()>& action);
// Within that, for a view or a foreign table, whose functions may look names up.
void with_callers_search_path(const std::function<void()>& action);

}  // namespace spind::pg
