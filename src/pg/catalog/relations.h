// Reads facts about relations from the system catalogs.  Nothing here locks a relation, and a null
// snapshot means the latest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/app/scan/inventory.h"
#include "pg/server.h"

extern "C" {
#include "access/attnum.h"
#include "storage/block.h"
#include "utils/snapshot.h"
}

namespace spind::pg {

struct RelationFacts {
  Oid relid = InvalidOid;
  Oid schema_id = InvalidOid;
  Oid owner = InvalidOid;
  std::string schema;
  std::string name;
  char kind = 0;
  char persistence = 0;
  bool is_populated = true;
  bool is_others_temporary = false;
  bool has_indexes = false;  // perhaps no longer
  Oid toast = InvalidOid;
  Oid file = InvalidOid;
};

// Returns nothing if the relation has been dropped.
std::optional<RelationFacts> describe_relation(Oid relid);
// Also nothing if its file is not the one that the snapshot knows, whose rows would look missing.
std::optional<RelationFacts> describe_if_intact(Oid relid, Snapshot snapshot);
bool was_renamed_since(Snapshot snapshot, const RelationFacts& relation);
bool was_redefined_since(Snapshot snapshot, Oid view);

// These are in order of name.  A named relation must exist.
std::vector<RelationFacts> remaining_relations(const std::vector<Oid>& relids);
std::vector<RelationFacts> tables_in(const std::vector<Oid>& schemas);
std::vector<RelationFacts> named_relations(const std::vector<Oid>& relids);

// As SQL must spell it.  Fails if it has been dropped.
std::string qualified_name_of(Oid relation);
std::optional<std::string> extension_of(Oid relid);

// Partitions or inheritance children, in order of OID.
std::vector<Oid> children_of(Oid relid, Snapshot snapshot = nullptr);

struct AttributeFacts {
  AttrNumber attnum = 0;
  std::string name;
  Oid type = InvalidOid;
  Oid collation = InvalidOid;

  [[nodiscard]] bool has_type_of(const AttributeFacts& other) const {
    return type == other.type && collation == other.collation;
  }
};
// In order of number.
std::vector<AttributeFacts> attributes_of(Oid relid, Snapshot snapshot);

// The type that a domain is over, or the type itself.  InvalidOid if it has been dropped.
Oid base_type_of(Oid type);

std::vector<Oid> indexes_of(Oid relid);

// The primary key and the valid whole-table unique indexes on plain columns.
std::vector<std::vector<AttrNumber>> unique_keys_of(Oid relid, Snapshot snapshot);

// The rest need a lock on the relation.

// Those that it has now, by number less one.  A dropped one has no type.
std::vector<AttributeFacts> current_attributes_of(Oid relid);

// The relations that a view names.
std::vector<Oid> sources_of_view(Oid relid);

using app::Leaf;
Leaf measure_leaf(Oid relid);

// The server keeps what it knows of every relation that a process has opened.  Call this for each,
// and it empties those caches now and then.
void limit_catalog_caches();

}  // namespace spind::pg
