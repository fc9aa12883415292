#include "pg/index/index_tables.h"

#include <array>
#include <stdexcept>
#include <utility>

#include "pg/catalog/relations.h"
#include "pg/session.h"

extern "C" {
#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
}

namespace spind::pg {
namespace {

constexpr long kRowsPerFetch = 256;
constexpr std::size_t kMostColumns = 16;

std::string callers_search_path;

}  // namespace

Parameter packed_array(Oid element_type, const void* elements, std::size_t count,
                       std::size_t width) {
  return guarded([&] {
    return Parameter{get_array_type(element_type),
                     packed_array_datum(element_type, elements, count, width)};
  });
}

std::pair<Parameter, Parameter> address_arrays(std::span<const search::ColumnAddress> addresses) {
  std::vector<Oid> relids;
  search::Attnums attnums;
  for (const search::ColumnAddress& address : addresses) {
    relids.push_back(address.table);
    attnums.push_back(address.attnum);
  }
  return {packed_array(OIDOID, relids), packed_array(INT2OID, attnums)};
}

IndexTables::IndexTables(const Extension& extension, bool is_writer)
    : extension_(extension), sketches_(extension.relation("sketches")), is_writer_(is_writer) {
  guarded([&] { LockRelationOid(sketches_, AccessShareLock); });
  if (!describe_relation(sketches_)) Extension::fail_for_drop();
}

// Not a lock on a table, which would shut out autovacuum.
void IndexTables::lock() const {
  guarded([&] { LockDatabaseObject(sketches_, 0, 0, ExclusiveLock); });
}

SPIPlanPtr IndexTables::prepare(const std::string& sql, Parameters parameters) const {
  std::vector<Oid> types;
  for (const Parameter& parameter : parameters) types.push_back(parameter.type);
  SPIPlanPtr plan = nullptr;
  as_role(extension_.owner, [&] {
    plan = guarded([&] {
      return SPI_prepare_cursor(sql.c_str(), static_cast<int>(types.size()), types.data(),
                                CURSOR_OPT_NO_SCROLL | CURSOR_OPT_GENERIC_PLAN);
    });
  });
  return plan;
}

void IndexTables::visit(SPIPlanPtr plan, Mode mode, Parameters parameters, const Visitor& visitor,
                        const bool& is_done) const {
  std::vector<Datum> arguments;
  for (const Parameter& parameter : parameters) arguments.push_back(parameter.value);
  const Oid role = extension_.owner;
  Portal portal = nullptr;
  with_settings({{"enable_seqscan", mode == Mode::kLookup || mode == Mode::kGather ? "off" : "on"},
                 {"enable_indexscan", mode == Mode::kGather ? "off" : "on"}},
                [&] {
                  as_role(role, [&] {
                    portal = guarded([&] {
                      return SPI_cursor_open(nullptr, plan, arguments.data(), nullptr, !is_writer_);
                    });
                  });
                });

  std::array<Datum, kMostColumns> values{};
  std::array<bool, kMostColumns> nulls{};
  for (std::uint64_t rows = kRowsPerFetch; rows == kRowsPerFetch && !is_done;) {
    as_role(role, [&] { guarded([&] { SPI_cursor_fetch(portal, true, kRowsPerFetch); }); });
    SPITupleTable* fetched = SPI_tuptable;
    rows = SPI_processed;
    if (static_cast<std::size_t>(fetched->tupdesc->natts) > kMostColumns) {
      throw std::length_error("a query on the index has too many columns");
    }
    for (std::uint64_t row = 0; row < rows; ++row) {
      check_for_interrupts();
      heap_deform_tuple(fetched->vals[row], fetched->tupdesc, values.data(), nulls.data());
      visitor(Row(values.data(), nulls.data()));
    }
    guarded([&] { SPI_freetuptable(fetched); });
  }
  guarded([&] { SPI_cursor_close(portal); });
}

void IndexTables::visit(const std::string& sql, Mode mode, Parameters parameters,
                        const Visitor& visitor, const bool& is_done) const {
  SPIPlanPtr plan = prepare(sql, parameters);
  visit(plan, mode, parameters, visitor, is_done);
  guarded([&] { SPI_freeplan(plan); });
}

void with_index_tables(const std::function<void()>& action) {
  struct Restore {
    std::string outer;
    ~Restore() { callers_search_path.swap(outer); }
  } restore{std::exchange(callers_search_path, namespace_search_path)};
  with_settings({kSafeSearchPath, {"jit", "off"}, {"enable_bitmapscan", "on"}},
                [&] { with_spi(action); });
}

void with_callers_search_path(const std::function<void()>& action) {
  with_settings({{"search_path", callers_search_path.c_str()}}, action);
}

}  // namespace spind::pg
