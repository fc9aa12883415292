// Where caches lie: one directory for each role and label, within the database's own.
//
// So they go with the database.  The name begins as those of temporary files do, which base
// backups, pg_rewind and pg_checksums pass over, though no restart removes it from there.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "pg/store/table_store.h"

namespace spind::pg {

std::string cache_directory(Oid role, const std::string& label);

// These report no error, as a cache is never needed.

// Returns whether it is there now.
bool make_cache_directory(const std::string& path);
std::set<std::string> names_in(const std::string& directory);
void remove_cache_directory(const std::string& path);

// The most that the cache of this directory may have: what the disk can spare, and what the role's
// other caches leave of temp_file_limit, since any role may set spind.cache_limit.
std::uint64_t room_in(const std::string& directory);

// Removes the caches whose label has no current run, and is not just getting one.
void sweep_caches(TableStore& store);

// Removes all caches if this transaction commits a drop of the extension.
void watch_for_drop(Oid extension);

}  // namespace spind::pg
