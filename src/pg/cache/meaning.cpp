#include "pg/cache/meaning.h"

#include "core/engine/memo.h"
#include "pg/datums.h"

extern "C" {
#include "access/htup_details.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"
}

namespace spind::pg {
namespace {

// These can raise errors.

// The writer of each label too, which tells one that was renamed and renamed back.
void describe_labels(Oid type, StringInfo out) {
  CatCList* labels = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
  for (int i = 0; i < labels->n_members; ++i) {
    HeapTuple tuple = &labels->members[i]->tuple;
    const auto* label = reinterpret_cast<Form_pg_enum>(GETSTRUCT(tuple));
    appendStringInfo(out, " %u:%u:%s", label->oid, HeapTupleHeaderGetRawXmin(tuple->t_data),
                     NameStr(label->enumlabel));
  }
  ReleaseCatCacheList(labels);
}

// Times and money print by settings, which a run fixes.
bool prints_by_value_alone(Oid type) {
  Oid function = InvalidOid;
  bool is_varlena = false;
  getTypeOutputInfo(type, &function, &is_varlena);
  return func_volatile(function) == PROVOLATILE_IMMUTABLE || type == DATEOID ||
         type == TIMESTAMPOID || type == TIMESTAMPTZOID || type == INTERVALOID || type == MONEYOID;
}

// Returns whether it could.  No type contains itself.
bool describe_printing(Oid type, StringInfo out) {  // NOLINT(misc-no-recursion)
  check_stack_depth();
  appendStringInfo(out, " (%u", type);
  switch (get_typtype(type)) {
    case TYPTYPE_BASE: {
      const Oid element = get_element_type(type);
      return OidIsValid(element) ? describe_printing(element, out) : prints_by_value_alone(type);
    }
    case TYPTYPE_DOMAIN:
      return describe_printing(getBaseType(type), out);
    case TYPTYPE_RANGE:
      return describe_printing(get_range_subtype(type), out);
    case TYPTYPE_MULTIRANGE:
      return describe_printing(get_multirange_range(type), out);
    case TYPTYPE_ENUM:
      describe_labels(type, out);
      return true;
    case TYPTYPE_COMPOSITE: {
      TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);
      for (int i = 0; i < fields->natts; ++i) {
        const auto* field = TupleDescAttr(fields, i);
        appendStringInfo(out, " %d", field->attisdropped ? 0 : field->attnum);
        if (!field->attisdropped && !describe_printing(field->atttypid, out)) return false;
      }
      return true;
    }
    default:
      return false;
  }
}

void describe_version(PGFunction actual_version, Oid object, StringInfo out) {
  LOCAL_FCINFO(call, 1);
  InitFunctionCallInfoData(*call, nullptr, 1, InvalidOid, nullptr, nullptr);
  call->args[0] = {ObjectIdGetDatum(object), false};
  const Datum version = actual_version(call);
  if (!call->isnull) appendStringInfo(out, " %s", TextDatumGetCString(version));
}

}  // namespace

std::optional<engine::Token> meaning_of(const app::Encoding& encoding) {
  StringInfoData text{};
  const bool is_known = guarded([&] {
    initStringInfo(&text);
    // No lock keeps it from being dropped, with its table.
    if (OidIsValid(encoding.collation)) {
      if (!SearchSysCacheExists1(COLLOID, ObjectIdGetDatum(encoding.collation))) return false;
      describe_version(pg_collation_actual_version, encoding.collation, &text);
    }
    if (encoding.method == app::Method::kCitext) {
      describe_version(pg_database_collation_actual_version, MyDatabaseId, &text);
    }
    return encoding.method != app::Method::kPrinted || describe_printing(encoding.type, &text);
  });
  const engine::Token digest =
      engine::digest_of(encoding.method, encoding.value_class, encoding.type, encoding.collation,
                        std::string(text.data));
  pfree(text.data);
  return is_known ? std::optional(digest) : std::nullopt;
}

}  // namespace spind::pg
