// The commands.  Each gets a checked command line and returns the exit status.
#pragma once

#include "client/database.h"
#include "client/options.h"

namespace spind::client {

int discover(Database& database, const Options& options);
int suggest(Database& database, const Options& options);
int explain(Database& database, const Options& options);
int orphans(Database& database, const Options& options);
int ddl(Database& database, const Options& options);
int accept(Database& database, const Options& options);
int reject(Database& database, const Options& options);
int check(Database& database, const Options& options);
int export_keys(Database& database, const Options& options);
int report(Database& database, const Options& options);
int index_schemas(Database& database, const Options& options);
int joinable(Database& database, const Options& options);
int search(Database& database, const Options& options);

// Fails unless the role can see any stored results, as no rows would read as good news.
void require_results(Database& database);

// The plan for a suggestion, as a script for psql.
std::string ddl_script(Database& database, const char* id, const Options& options = {});

}  // namespace spind::client
