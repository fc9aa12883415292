// Takes snapshots of the system catalogs.  No query here locks a user's table, so suggestions can
// be listed while a migration holds its locks.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/app/database.h"

namespace spind::app {

using Oids = std::set<Oid>;

// As the text of an array.
std::string array_of(const Oids& ids);

// Adds the outlines of some tables and of their partitions.
void add_tables(Database& database, Catalog& catalog, Oids tables);

// With them come the types that they are domains over, or arrays of.
void add_types(Database& database, Catalog& catalog, Oids types);

// What exports, and what plans, need to know of the catalog's tables.  Call each at most once.
void add_column_details(Database& database, Catalog& catalog);
void add_plan_details(Database& database, Catalog& catalog);
// Their names and comments, which are also among the details for plans.
void add_saved_tables(Database& database, Catalog& catalog);

// Finds out which of these cannot become a foreign key for want of a privilege.
void add_rights(Database& database, Catalog& catalog, std::span<const Relationship> relationships);

// Returns 0 if there is none.
Oid find_table(Database& database, const std::string& schema, const std::string& name);

// Roles that may read every row of all these tables.  Members of them are not listed.
std::vector<Oid> common_readers(Database& database, const Oids& tables);

enum class Keys : std::uint8_t { kAll, kNotValidated };
// Of the whole database.  A partition's copy of its table's constraint is left out.
std::vector<Relationship> declared_keys(Database& database, Keys which);

inline void add_sides(Oids& tables, const Relationship& relationship) {
  tables.insert({relationship.dep, relationship.ref});
}

}  // namespace spind::app
