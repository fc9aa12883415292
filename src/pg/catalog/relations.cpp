#include "pg/catalog/relations.h"

#include <tuple>

#include "pg/cache/proof.h"
#include "pg/datums.h"

extern "C" {
#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "storage/bufmgr.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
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

struct CatalogIndex {
  Oid catalog;
  Oid index;
  AttrNumber first_column;
};

constexpr CatalogIndex kClasses{RelationRelationId, ClassOidIndexId, Anum_pg_class_oid};
constexpr CatalogIndex kAttributes{AttributeRelationId, AttributeRelidNumIndexId,
                                   Anum_pg_attribute_attrelid};
constexpr CatalogIndex kChildren{InheritsRelationId, InheritsParentIndexId,
                                 Anum_pg_inherits_inhparent};
constexpr CatalogIndex kIndexesByTable{IndexRelationId, IndexIndrelidIndexId,
                                       Anum_pg_index_indrelid};
constexpr CatalogIndex kRules{RewriteRelationId, RewriteRelRulenameIndexId,
                              Anum_pg_rewrite_ev_class};

template <typename Visit>
void for_each_tuple(const CatalogIndex& index, Oid relid, Snapshot snapshot, Visit visit) {
  guarded([&] {
    ScanKeyData key;
    ScanKeyInit(&key, index.first_column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(relid));
    Relation catalog = table_open(index.catalog, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, index.index, true, snapshot, 1, &key);
    while (HeapTuple tuple = systable_getnext(scan)) visit(tuple);
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
  });
}

// Whether the snapshot has the relation, and its row passes the test.
template <typename Test>
bool class_row_passes(Oid relid, Snapshot snapshot, Test test) {
  bool passes = false;
  for_each_tuple(kClasses, relid, snapshot,
                 [&](HeapTuple tuple) { passes = test(*form_of<Form_pg_class>(tuple)); });
  return passes;
}

AttributeFacts facts_of(const FormData_pg_attribute& row) {
  return {row.attnum, NameStr(row.attname), row.atttypid, row.attcollation};
}

}  // namespace

std::optional<RelationFacts> describe_relation(Oid relid) {
  std::optional<RelationFacts> facts;
  guarded([&] {
    HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
    if (tuple == nullptr) return;
    const auto* row = form_of<Form_pg_class>(tuple);
    const bool is_others = isOtherTempNamespace(row->relnamespace);
    if (char* schema = get_namespace_name(row->relnamespace)) {
      facts = {relid,
               row->relnamespace,
               row->relowner,
               schema,
               NameStr(row->relname),
               row->relkind,
               row->relpersistence,
               row->relispopulated,
               is_others,
               row->relhasindex,
               row->reltoastrelid,
               row->relfilenode};
      pfree(schema);
    }
    ReleaseSysCache(tuple);
  });
  return facts;
}

std::optional<RelationFacts> describe_if_intact(Oid relid, Snapshot snapshot) {
  std::optional<RelationFacts> facts = describe_relation(relid);
  const auto has_same_file = [&](const FormData_pg_class& row) {
    return row.relfilenode == facts->file;
  };
  if (facts && !class_row_passes(relid, snapshot, has_same_file)) facts.reset();
  return facts;
}

bool was_renamed_since(Snapshot snapshot, const RelationFacts& relation) {
  return !class_row_passes(relation.relid, snapshot, [&](const FormData_pg_class& row) {
    return row.relnamespace == relation.schema_id && relation.name == NameStr(row.relname);
  });
}

bool was_redefined_since(Snapshot snapshot, Oid view) {
  const auto version = [&](Snapshot when) {
    TransactionId writer = InvalidTransactionId;
    for_each_tuple(kRules, view, when, [&](HeapTuple tuple) {
      if (form_of<Form_pg_rewrite>(tuple)->ev_type == '1') {
        writer = HeapTupleHeaderGetRawXmin(tuple->t_data);
      }
    });
    return writer;
  };
  return version(snapshot) != version(nullptr);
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
  std::vector<RelationFacts> relations;
  for (const Oid relid : relids) {
    std::optional<RelationFacts> facts = describe_relation(relid);
    if (!facts) {
      SPIND_ERROR(errcode(ERRCODE_UNDEFINED_TABLE),
                  errmsg("a relation named in \"tables\" has just been dropped"),
                  errhint("Call spind_discover again, so that the names are looked up anew."));
    }
    relations.push_back(std::move(*facts));
  }
  sort_by_name(relations);
  return relations;
}

std::string qualified_name_of(Oid relation) {
  const char* name = guarded([&] { return get_rel_name(relation); });
  const char* schema = guarded([&] { return get_namespace_name(get_rel_namespace(relation)); });
  if (name == nullptr || schema == nullptr) {
    SPIND_ERROR(errcode(ERRCODE_UNDEFINED_TABLE),
                errmsg("relation with OID %u does not exist", relation),
                errhint("It may have been dropped since its name was resolved."));
  }
  return quoted(schema, name);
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
  for_each_tuple(kChildren, relid, snapshot, [&](HeapTuple tuple) {
    const auto* row = form_of<Form_pg_inherits>(tuple);
    if (!row->inhdetachpending) children.push_back(row->inhrelid);
  });
  std::sort(children.begin(), children.end());
  return children;
}

std::vector<AttributeFacts> attributes_of(Oid relid, Snapshot snapshot) {
  std::vector<AttributeFacts> attributes;
  for_each_tuple(kAttributes, relid, snapshot, [&](HeapTuple tuple) {
    const auto* row = form_of<Form_pg_attribute>(tuple);
    if (row->attnum > 0 && !row->attisdropped) attributes.push_back(facts_of(*row));
  });
  return attributes;
}

Oid base_type_of(Oid type) {
  return guarded([&] {
    while (HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type))) {
      const Oid base = form_of<Form_pg_type>(tuple)->typbasetype;
      ReleaseSysCache(tuple);
      if (!OidIsValid(base)) return type;
      type = base;
    }
    return InvalidOid;
  });
}

std::vector<Oid> indexes_of(Oid relid) {
  std::vector<Oid> indexes;
  for_each_tuple(kIndexesByTable, relid, nullptr, [&](HeapTuple tuple) {
    const auto* row = form_of<Form_pg_index>(tuple);
    if (row->indislive) indexes.push_back(row->indexrelid);
  });
  return indexes;
}

std::vector<std::vector<AttrNumber>> unique_keys_of(Oid relid, Snapshot snapshot) {
  std::vector<std::vector<AttrNumber>> keys;
  for_each_tuple(kIndexesByTable, relid, snapshot, [&](HeapTuple tuple) {
    const auto* row = form_of<Form_pg_index>(tuple);
    const AttrNumber* first = row->indkey.values;
    const AttrNumber* end = first + row->indnkeyatts;
    if (row->indisunique && row->indisvalid && !row->indisexclusion &&
        std::find(first, end, InvalidAttrNumber) == end &&
        heap_attisnull(tuple, Anum_pg_index_indpred, nullptr)) {
      keys.emplace_back(first, end);
    }
  });
  return keys;
}

std::vector<AttributeFacts> current_attributes_of(Oid relid) {
  std::vector<AttributeFacts> attributes;
  guarded([&] {
    Relation relation = relation_open(relid, NoLock);
    for (int i = 0; i < RelationGetNumberOfAttributes(relation); ++i) {
      attributes.push_back(facts_of(*TupleDescAttr(RelationGetDescr(relation), i)));
    }
    relation_close(relation, NoLock);
  });
  return attributes;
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

Leaf measure_leaf(Oid relid) {
  return guarded([&] {
    Relation relation = relation_open(relid, NoLock);
    const Leaf leaf{relid, RelationGetNumberOfBlocks(relation),
                    relation->rd_tableam == GetHeapamTableAmRoutine(),
                    can_prove_unchanged(relation)};
    relation_close(relation, NoLock);
    return leaf;
  });
}

void limit_catalog_caches() {
  constexpr unsigned kMostCachedRelations = 2000;
  static unsigned opened = 0;
  if (++opened % kMostCachedRelations == 0) guarded(InvalidateSystemCaches);
}

}  // namespace spind::pg
