// Everything that the server calls by name, apart from the workers and the progress view.
#include <span>
#include <vector>

#include "pg/catalog/privileges.h"
#include "pg/datums.h"
#include "pg/discover.h"
#include "pg/measure.h"
#include "pg/memory_returner.h"
#include "pg/read/cursor.h"
#include "pg/read/nested_reader.h"
#include "pg/settings.h"
#include "pg/store/run_store.h"

extern "C" {
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "tcop/utility.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init();  // NOLINT(bugprone-reserved-identifier)
PG_FUNCTION_INFO_V1(spind_discover_schema);
PG_FUNCTION_INFO_V1(spind_discover_schemas);
PG_FUNCTION_INFO_V1(spind_measure);
PG_FUNCTION_INFO_V1(spind_run_check);
PG_FUNCTION_INFO_V1(spind_may_read);
PG_FUNCTION_INFO_V1(spind_may_read_what_remains);
PG_FUNCTION_INFO_V1(spind_varies_by_role);
PG_FUNCTION_INFO_V1(spind_placeholders);
PG_FUNCTION_INFO_V1(spind_as_jsonb);
}

namespace {

// An array that holds a null counts as empty.
template <typename Element>
std::span<const Element> span_of(ArrayType* array) {
  if (array_contains_nulls(array)) return {};
  return {reinterpret_cast<const Element*>(ARR_DATA_PTR(array)),
          static_cast<std::size_t>(ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)))};
}

template <typename Action>
Datum run_engine(const char* function, Action action) {
  // A wrapper that is wrongly marked PARALLEL SAFE gets this far.
  PreventCommandIfParallelMode(function);
  MemoryContext context =
      AllocSetContextCreateInternal(CurrentMemoryContext, "spind run", ALLOCSET_DEFAULT_SIZES);
  MemoryContext outer = MemoryContextSwitchTo(context);
  spind::pg::entry_point([&] {
    [[maybe_unused]] const spind::pg::MemoryReturner returner;
    action();
  });
  MemoryContextSwitchTo(outer);
  MemoryContextDelete(context);
  return 0;
}

Datum run_discovery(FunctionCallInfo call, bool takes_schema_array) {
  return run_engine("spind_discover()", [&] { spind::pg::discover(call, takes_schema_array); });
}

}  // namespace

void _PG_init() {  // NOLINT(bugprone-reserved-identifier)
  spind::pg::define_settings();
  spind::pg::install_cursor_hook();
}

Datum spind_discover_schema(PG_FUNCTION_ARGS) { return run_discovery(fcinfo, false); }

Datum spind_discover_schemas(PG_FUNCTION_ARGS) { return run_discovery(fcinfo, true); }

Datum spind_measure(PG_FUNCTION_ARGS) {
  return run_engine("spind_check()", [&] { spind::pg::measure(fcinfo); });
}

Datum spind_run_check(PG_FUNCTION_ARGS) {
  const Oid schema = get_func_namespace(fcinfo->flinfo->fn_oid);
  Datum counts = 0;
  spind::pg::entry_point([&] { counts = spind::pg::run_check(schema, PG_GETARG_DATUM(0)); });
  return counts;
}

Datum spind_may_read(PG_FUNCTION_ARGS) {
  PG_RETURN_BOOL(
      spind::pg::may_read(PG_GETARG_OID(0), span_of<AttrNumber>(PG_GETARG_ARRAYTYPE_P(1))));
}

Datum spind_may_read_what_remains(PG_FUNCTION_ARGS) {
  PG_RETURN_BOOL(spind::pg::may_read_what_remains(span_of<Oid>(PG_GETARG_ARRAYTYPE_P(0)),
                                                  span_of<AttrNumber>(PG_GETARG_ARRAYTYPE_P(1))));
}

Datum spind_varies_by_role(PG_FUNCTION_ARGS) {
  const char kind = get_rel_relkind(PG_GETARG_OID(0));
  PG_RETURN_BOOL(kind == RELKIND_VIEW || kind == RELKIND_FOREIGN_TABLE);
}

Datum spind_as_jsonb(PG_FUNCTION_ARGS) {
  Jsonb* converted = spind::pg::jsonb_from_json(PG_GETARG_DATUM(0));
  if (converted == nullptr) PG_RETURN_NULL();
  PG_RETURN_JSONB_P(converted);
}

Datum spind_placeholders(FunctionCallInfo /*call*/) {
  Datum array = 0;
  spind::pg::entry_point([&] {
    std::vector<Datum> elements;
    for (const std::string& placeholder : spind::pg::placeholders_from_settings()) {
      elements.push_back(spind::pg::text_datum(placeholder));
    }
    array = spind::pg::array_datum(elements, TEXTOID);
  });
  return array;
}
