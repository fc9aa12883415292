// Reads facts about relations from the system catalogs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pg/server.h"

extern "C" {
#include "access/attnum.h"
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
};

// Returns nothing if the relation has been dropped.
std::optional<RelationFacts> describe_relation(Oid relid);

// Both are in order of name.
std::vector<RelationFacts> tables_in(const std::vector<Oid>& schemas);
std::vector<RelationFacts> named_relations(const std::vector<Oid>& relids);

std::optional<std::string> extension_of(Oid relid);

// The rest need a lock on the relation.

struct AttributeFacts {
  AttrNumber attnum = 0;
  std::string name;
  Oid type = InvalidOid;
  Oid collation = InvalidOid;
};
std::vector<AttributeFacts> attributes_of(Oid relid);

std::vector<Oid> indexes_of(Oid relid);

// The primary key and the valid whole-table unique indexes on plain columns.
std::vector<std::vector<AttrNumber>> unique_keys_of(Oid relid);

// Whether the relation's file is not the one that the transaction's snapshot knows.  Its rows
// would then be invisible, and look missing.
bool is_newer_than_snapshot(Oid relid);

}  // namespace spind::pg
