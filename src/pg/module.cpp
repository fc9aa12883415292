// Everything that the server calls by name, apart from the workers' main function.
#include <vector>

#include "pg/datums.h"
#include "pg/discover.h"
#include "pg/read/cursor.h"
#include "pg/settings.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

extern "C" {
#include "catalog/pg_type.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/memutils.h"
#include "utils/rls.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init();  // NOLINT(bugprone-reserved-identifier)
PG_FUNCTION_INFO_V1(spind_discover_schema);
PG_FUNCTION_INFO_V1(spind_discover_schemas);
PG_FUNCTION_INFO_V1(spind_may_read);
PG_FUNCTION_INFO_V1(spind_placeholders);
}

namespace {

Datum run_discovery(FunctionCallInfo call, bool takes_schema_array) {
  MemoryContext context =
      AllocSetContextCreateInternal(CurrentMemoryContext, "spind run", ALLOCSET_DEFAULT_SIZES);
  MemoryContext outer = MemoryContextSwitchTo(context);
  spind::pg::entry_point([&] { spind::pg::discover(call, takes_schema_array); });
  MemoryContextSwitchTo(outer);
  MemoryContextDelete(context);
#ifdef __GLIBC__
  // A pooled connection should not keep a run's memory.
  malloc_trim(0);
#endif
  return 0;
}

}  // namespace

void _PG_init() {  // NOLINT(bugprone-reserved-identifier)
  spind::pg::define_settings();
  spind::pg::install_cursor_hook();
}

Datum spind_discover_schema(PG_FUNCTION_ARGS) { return run_discovery(fcinfo, false); }

Datum spind_discover_schemas(PG_FUNCTION_ARGS) { return run_discovery(fcinfo, true); }

// The rule of pg_stats.  Policies call this twice for each row, and a dropped table is no error.
Datum spind_may_read(PG_FUNCTION_ARGS) {
  const Oid relid = PG_GETARG_OID(0);
  bool is_missing = false;
  bool may_read = pg_class_aclcheck_ext(relid, GetUserId(), ACL_SELECT, &is_missing) == ACLCHECK_OK;
  if (!may_read && !is_missing) {
    ArrayIterator attnums = array_create_iterator(PG_GETARG_ARRAYTYPE_P(1), 0, nullptr);
    Datum attnum = 0;
    bool is_null = false;
    while (array_iterate(attnums, &attnum, &is_null)) {
      may_read = !is_null && pg_attribute_aclcheck_ext(relid, DatumGetInt16(attnum), GetUserId(),
                                                       ACL_SELECT, &is_missing) == ACLCHECK_OK;
      if (!may_read) break;
    }
  }
  PG_RETURN_BOOL(may_read && !is_missing &&
                 check_enable_rls(relid, InvalidOid, true) != RLS_ENABLED);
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
