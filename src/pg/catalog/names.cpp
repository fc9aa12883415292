#include "pg/catalog/names.h"

#include <optional>
#include <vector>

#include "pg/datums.h"

extern "C" {
#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_namespace.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"
}

namespace spind::pg {
namespace {

constexpr int kMostTypos = 2;

std::vector<std::string> all_schema_names() {
  std::vector<std::string> names;
  guarded([&] {
    Relation catalog = table_open(NamespaceRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, nullptr, 0, nullptr);
    while (HeapTuple tuple = systable_getnext(scan)) {
      names.emplace_back(NameStr(reinterpret_cast<Form_pg_namespace>(GETSTRUCT(tuple))->nspname));
    }
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
  });
  std::sort(names.begin(), names.end());
  return names;
}

// Without blanks, quotes or braces around it.
std::string_view bare(std::string_view name) {
  constexpr std::string_view kWrapping = " \t\r\n\"'`[]{}";
  name.remove_prefix(std::min(name.find_first_not_of(kWrapping), name.size()));
  return name.substr(0, name.find_last_not_of(kWrapping) + 1);
}

int typos_between(std::string_view typed, const std::string& name) {
  if (typed == name) return -1;
  return guarded([&] {
    const char* a = str_tolower(typed.data(), typed.size(), DEFAULT_COLLATION_OID);
    const char* b = str_tolower(name.data(), name.size(), DEFAULT_COLLATION_OID);
    return varstr_levenshtein_less_equal(a, static_cast<int>(strlen(a)), b,
                                         static_cast<int>(strlen(b)), 1, 1, 1, kMostTypos, true);
  });
}

// As an SQL literal.
std::optional<std::string> nearest_schema(std::string_view typed) {
  typed = bare(typed);
  if (typed.empty() || typed.size() > std::size_t{2} * NAMEDATALEN) return std::nullopt;
  std::optional<std::string> nearest;
  int fewest = std::min(kMostTypos, static_cast<int>(typed.size()) / 2) + 1;
  for (const std::string& name : all_schema_names()) {
    if (const int typos = typos_between(typed, name); typos < fewest) {
      fewest = typos;
      nearest = guarded([&] { return quote_literal_cstr(name.c_str()); });
    }
  }
  return nearest;
}

std::string hint_for(std::string_view typed) {
  if (typed.find(',') != std::string_view::npos) {
    std::string list;
    for (std::size_t start = 0; start <= typed.size();) {
      const std::size_t comma = std::min(typed.find(',', start), typed.size());
      const std::string item(bare(typed.substr(start, comma - start)));
      const std::string literal = guarded([&] { return quote_literal_cstr(item.c_str()); });
      list += (list.empty() ? "" : ", ") + nearest_schema(item).value_or(literal);
      start = comma + 1;
    }
    return "To search several schemas, pass an array: ARRAY[" + list + "].";
  }
  if (const std::optional<std::string> nearest = nearest_schema(typed)) {
    return "Perhaps you meant " + *nearest +
           ". Pass the name as the catalog has it, without double quotes.";
  }
  if (typed.find('.') != std::string_view::npos) {
    return "To search single tables, name them in the \"tables\" argument.";
  }
  return "The catalog pg_namespace lists the schemas of this database.";
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

Oid find_schema(const std::string& name) {
  if (name.size() < NAMEDATALEN) {
    const Oid schema = guarded([&] { return get_namespace_oid(name.c_str(), true); });
    if (OidIsValid(schema)) return schema;
  }
  const std::string hint = hint_for(name);
  SPIND_ERROR(errcode(ERRCODE_UNDEFINED_SCHEMA),
              errmsg("schema \"%s\" does not exist", name.c_str()), errhint("%s", hint.c_str()));
}

std::string qualified_name_of(Oid relation) {
  const char* name = guarded([&] { return get_rel_name(relation); });
  const char* schema = guarded([&] { return get_namespace_name(get_rel_namespace(relation)); });
  if (name == nullptr || schema == nullptr) {
    SPIND_ERROR(errcode(ERRCODE_UNDEFINED_TABLE),
                errmsg("relation with OID %u does not exist", relation));
  }
  return quoted(schema, name);
}

}  // namespace spind::pg
