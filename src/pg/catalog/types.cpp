#include "pg/catalog/types.h"

#include "pg/datums.h"
#include "pg/session.h"

extern "C" {
#include "catalog/dependency.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"
}

namespace spind::pg {

app::BaseType ServerTypes::base_of(Oid type) {
  return guarded([&] {
    app::BaseType base{getBaseType(type)};
    bool is_preferred = false;
    get_type_category_preferred(base.id, &base.category, &is_preferred);
    base.element = get_element_type(base.id);
    base.is_enum = type_is_enum(base.id);
    const Oid citext = get_extension_oid("citext", true);
    base.is_citext = OidIsValid(citext) && get_typtype(base.id) == TYPTYPE_BASE &&
                     !OidIsValid(base.element) &&
                     getExtensionOfObject(TypeRelationId, base.id) == citext;
    base.has_btree_equality = OidIsValid(lookup_type_cache(base.id, TYPECACHE_CMP_PROC)->cmp_proc);
    return base;
  });
}

std::string ServerTypes::title_of(Oid type) {
  std::string title;
  with_settings({kSafeSearchPath}, [&] { title = guarded([&] { return format_type_be(type); }); });
  return title;
}

bool ServerTypes::is_deterministic(Oid collation) {
  return guarded([&] { return get_collation_isdeterministic(collation); });
}

bool ServerTypes::is_like(const std::string& name, const std::string& pattern) {
  const Datum text = text_datum(name);
  const Datum wanted = text_datum(pattern);
  return guarded([&] {
    const Datum result = DirectFunctionCall2Coll(textlike, C_COLLATION_OID, text, wanted);
    pfree(DatumGetPointer(text));
    pfree(DatumGetPointer(wanted));
    return DatumGetBool(result);
  });
}

}  // namespace spind::pg
