#include "pg/catalog/relations.h"

#include <tuple>

#include "pg/guard.h"

extern "C" {
#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "commands/extension.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"
}

namespace spind::pg {
namespace {

template <typename Form>
Form form_of(HeapTuple tuple) {
  return reinterpret_cast<Form>(GETSTRUCT(tuple));
}

void sort_by_name(std::vector<RelationFacts>& relations) {
  std::sort(relations.begin(), relations.end(), [](const RelationFacts& a, const RelationFacts& b) {
    return std::tie(a.schema, a.name) < std::tie(b.schema, b.name);
  });
}

// Can raise errors.  A null snapshot means the latest.
Oid file_of(Oid relid, Snapshot snapshot) {
  ScanKeyData key;
  ScanKeyInit(&key, Anum_pg_class_oid, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(relid));
  Relation catalog = table_open(RelationRelationId, AccessShareLock);
  SysScanDesc scan = systable_beginscan(catalog, ClassOidIndexId, true, snapshot, 1, &key);
  HeapTuple tuple = systable_getnext(scan);
  const Oid file = tuple == nullptr ? InvalidOid : form_of<Form_pg_class>(tuple)->relfilenode;
  systable_endscan(scan);
  table_close(catalog, AccessShareLock);
  return file;
}

}  // namespace

std::optional<RelationFacts> describe_relation(Oid relid) {
  std::optional<RelationFacts> facts;
  guarded([&] {
    HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
    if (tuple == nullptr) return;
    const auto* row = form_of<Form_pg_class>(tuple);
    const bool is_others = isOtherTempNamespace(row->relnamespace);
    if (const char* schema = get_namespace_name(row->relnamespace)) {
      facts = {
          relid,        row->relnamespace,   row->relowner,       schema,   NameStr(row->relname),
          row->relkind, row->relpersistence, row->relispopulated, is_others};
    }
    ReleaseSysCache(tuple);
  });
  return facts;
}

std::vector<RelationFacts> remaining_relations(const std::vector<Oid>& relids) {
  std::vector<RelationFacts> relations;
  for (const Oid relid : relids) {
    if (auto facts = describe_relation(relid)) relations.push_back(std::move(*facts));
  }
  sort_by_name(relations);
  return relations;
}

std::vector<RelationFacts> tables_in(const std::vector<Oid>& schemas) {
  std::vector<Oid> relids;
  guarded([&] {
    Relation catalog = table_open(RelationRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, nullptr, 0, nullptr);
    while (HeapTuple tuple = systable_getnext(scan)) {
      const auto* row = form_of<Form_pg_class>(tuple);
      if ((row->relkind == RELKIND_RELATION || row->relkind == RELKIND_PARTITIONED_TABLE) &&
          !row->relispartition && row->relpersistence != RELPERSISTENCE_TEMP &&
          std::binary_search(schemas.begin(), schemas.end(), row->relnamespace)) {
        relids.push_back(row->oid);
      }
    }
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
  });
  return remaining_relations(relids);
}

std::vector<RelationFacts> named_relations(const std::vector<Oid>& relids) {
  constexpr std::string_view kKindsWithRows = "rpvmf";
  std::vector<RelationFacts> relations;
  for (const Oid relid : relids) {
    std::optional<RelationFacts> facts = describe_relation(relid);
    if (!facts) {
      SPIND_ERROR(errcode(ERRCODE_UNDEFINED_TABLE),
                  errmsg("a relation named in \"tables\" has just been dropped"),
                  errhint("Call spind_discover again, so that the names are looked up anew."));
    }
    if (kKindsWithRows.find(facts->kind) == std::string_view::npos) {
      SPIND_ERROR(errcode(ERRCODE_WRONG_OBJECT_TYPE),
                  errmsg("cannot search relation \"%s\"", facts->name.c_str()),
                  errdetail_relkind_not_supported(facts->kind),
                  errhint("Name tables, views, materialized views or foreign tables."));
    }
    relations.push_back(std::move(*facts));
  }
  sort_by_name(relations);
  return relations;
}

std::optional<std::string> extension_of(Oid relid) {
  const char* name = guarded([&] {
    const Oid extension = getExtensionOfObject(RelationRelationId, relid);
    return OidIsValid(extension) ? get_extension_name(extension) : nullptr;
  });
  if (name == nullptr) return std::nullopt;
  return name;
}

std::vector<Oid> children_of(Oid relid, Snapshot snapshot) {
  std::vector<Oid> children;
  guarded([&] {
    ScanKeyData key;
    ScanKeyInit(&key, Anum_pg_inherits_inhparent, BTEqualStrategyNumber, F_OIDEQ,
                ObjectIdGetDatum(relid));
    Relation catalog = table_open(InheritsRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, InheritsParentIndexId, true, snapshot, 1, &key);
    while (HeapTuple tuple = systable_getnext(scan)) {
      const auto* row = form_of<Form_pg_inherits>(tuple);
      if (!row->inhdetachpending) children.push_back(row->inhrelid);
    }
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
  });
  std::sort(children.begin(), children.end());
  return children;
}

std::vector<AttributeFacts> attributes_of(Oid relid) {
  std::vector<AttributeFacts> attributes;
  guarded([&] {
    Relation relation = relation_open(relid, NoLock);
    for (int i = 0; i < RelationGetNumberOfAttributes(relation); ++i) {
      const auto* attribute = TupleDescAttr(RelationGetDescr(relation), i);
      if (attribute->attisdropped) continue;
      attributes.push_back({attribute->attnum, NameStr(attribute->attname), attribute->atttypid,
                            attribute->attcollation});
    }
    relation_close(relation, NoLock);
  });
  return attributes;
}

std::vector<Oid> indexes_of(Oid relid) {
  std::vector<Oid> indexes;
  guarded([&] {
    Relation relation = relation_open(relid, NoLock);
    List* list = RelationGetIndexList(relation);
    for (int i = 0; i < list_length(list); ++i) indexes.push_back(list_nth_oid(list, i));
    list_free(list);
    relation_close(relation, NoLock);
  });
  return indexes;
}

std::vector<Oid> sources_of_view(Oid relid) {
  std::vector<Oid> sources;
  guarded([&] {
    Relation view = relation_open(relid, NoLock);
    List* relids = NIL;
    List* other_objects = NIL;
    bool has_row_security = false;
    extract_query_dependencies(reinterpret_cast<Node*>(get_view_query(view)), &relids,
                               &other_objects, &has_row_security);
    for (int i = 0; i < list_length(relids); ++i) sources.push_back(list_nth_oid(relids, i));
    relation_close(view, NoLock);
  });
  return sources;
}

std::vector<std::vector<AttrNumber>> unique_keys_of(Oid relid) {
  std::vector<std::vector<AttrNumber>> keys;
  for (const Oid index : indexes_of(relid)) {
    guarded([&] {
      HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
      if (tuple == nullptr) return;
      const auto* row = form_of<Form_pg_index>(tuple);
      const AttrNumber* first = row->indkey.values;
      const AttrNumber* end = first + row->indnkeyatts;
      if (row->indisunique && row->indisvalid && !row->indisexclusion &&
          std::find(first, end, InvalidAttrNumber) == end &&
          heap_attisnull(tuple, Anum_pg_index_indpred, nullptr)) {
        keys.emplace_back(first, end);
      }
      ReleaseSysCache(tuple);
    });
  }
  // The order of the indexes' OIDs does not survive a dump.
  std::sort(keys.begin(), keys.end());
  return keys;
}

bool is_newer_than(Snapshot snapshot, const RelationFacts& relation) {
  const Oid relid = relation.relid;
  if (relation.kind == RELKIND_PARTITIONED_TABLE) {
    return children_of(relid, snapshot) != children_of(relid);
  }
  return guarded([&] { return file_of(relid, snapshot) != file_of(relid, nullptr); });
}

}  // namespace spind::pg
