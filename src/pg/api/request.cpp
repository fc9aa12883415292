#include "pg/api/request.h"

#include <array>

#include "pg/datums.h"

namespace spind::pg {
namespace {

enum Argument : std::uint8_t {
  kSchema,
  kThreshold,
  kMaxArity,
  kSearch,
  kNulls,
  kDuplicates,
  kCompare,
  kTables,
  kExclude,
  kIncludeEmpty,
  kNested,
  kLabel,
  kStore,
};
constexpr std::array<const char*, 13> kArgumentNames{
    "schemas", "threshold", "max_arity",     "search", "nulls", "duplicates", "compare",
    "tables",  "exclude",   "include_empty", "nested", "label", "store"};

Datum required(const Call& call, Argument argument) {
  if (const std::optional<Datum> value = call.argument(argument)) return *value;
  SPIND_ERROR(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
              errmsg("%s must not be null", kArgumentNames[argument]),
              errhint("Leave the argument out to get its default."));
}

std::vector<Datum> list(const Call& call, Argument argument) {
  std::vector<Datum> values;
  for (const std::optional<Datum>& element : elements_of(required(call, argument))) {
    if (!element) {
      SPIND_ERROR(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                  errmsg("%s must not contain nulls", kArgumentNames[argument]),
                  errhint("Remove them with array_remove(..., NULL)."));
    }
    values.push_back(*element);
  }
  return values;
}

model::Strings schemas_of(const Call& call, bool takes_schema_array) {
  if (call.argument(kSchema)) {
    return model::spell_each(
        takes_schema_array ? list(call, kSchema) : std::vector{required(call, kSchema)},
        string_from);
  }
  SPIND_ERROR(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
              errmsg("%s must not be null", takes_schema_array ? "schemas" : "schema"),
              takes_schema_array ? errhint("Pass the names of the schemas to search.")
                                 : errhint("Name the schema to search. The default is "
                                           "current_schema(), which is null when no schema in "
                                           "search_path exists."));
}

}  // namespace

app::Arguments arguments_of(const Call& call, bool takes_schema_array) {
  app::Arguments arguments;
  arguments.threshold = DatumGetFloat8(required(call, kThreshold));
  if (const auto arity = call.argument(kMaxArity)) arguments.max_arity = DatumGetInt32(*arity);
  arguments.search = string_from(required(call, kSearch));
  arguments.nulls = string_from(required(call, kNulls));
  arguments.duplicates = string_from(required(call, kDuplicates));
  arguments.compare = string_from(required(call, kCompare));
  arguments.include_empty = DatumGetBool(required(call, kIncludeEmpty));
  arguments.nested = DatumGetBool(required(call, kNested));
  arguments.store = DatumGetBool(required(call, kStore));
  arguments.label = call.text(kLabel);
  if (call.argument(kExclude)) {
    arguments.exclude = model::spell_each(list(call, kExclude), string_from);
  }
  if (call.argument(kTables)) {
    std::vector<Oid>& tables = arguments.tables.emplace();
    for (const Datum table : list(call, kTables)) tables.push_back(DatumGetObjectId(table));
  } else {
    arguments.schemas = schemas_of(call, takes_schema_array);
  }
  return arguments;
}

}  // namespace spind::pg
