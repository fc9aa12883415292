// Reads facts about relations from the system catalogs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pg/server.h"

extern "C" {
#include "access/attnum.h"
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

  bool operator==(const RelationFacts&) const = default;
};

// Returns nothing if the relation has been dropped.
std::optional<RelationFacts> describe_relation(Oid relid);

// These are in order of name.  A named relation must exist.
std::vector<RelationFacts> remaining_relations(const std::vector<Oid>& relids);
std::vector<RelationFacts> tables_in(const std::vector<Oid>& schemas);
std::vector<RelationFacts> named_relations(const std::vector<Oid>& relids);

std::optional<std::string> extension_of(Oid relid);

// Partitions or inheritance children, in order of OID.  A null snapshot means the latest.
std::vector<Oid> children_of(Oid relid, Snapshot snapshot = nullptr);

// The rest need a lock on the relation.

struct AttributeFacts {
  AttrNumber attnum = 0;
  std::string name;
  Oid type = InvalidOid;
  Oid collation = InvalidOid;
};
std::vector<AttributeFacts> attributes_of(Oid relid);

std::vector<Oid> indexes_of(Oid relid);

// The relations that a view names.
std::vector<Oid> sources_of_view(Oid relid);

// The primary key and the valid whole-table unique indexes on plain columns.
std::vector<std::vector<AttrNumber>> unique_keys_of(Oid relid);

// Whether the relation's file or partitions are not those that the snapshot knows.  Rows that it
// should see would then look missing.
bool is_newer_than(Snapshot snapshot, const RelationFacts& relation);

}  // namespace spind::pg
