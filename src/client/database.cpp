#include "client/database.h"

#include "client/assets.h"

namespace spind::client {
namespace {

std::string without_patch_level(const std::string& version) {
  return version.substr(0, version.find('.', version.find('.') + 1));
}

}  // namespace

Database::Database(const Options& options) : Connection(options) {
  // The server then stops even if the command is killed.
  if (server_version() >= 140000) set("client_connection_check_interval", "1s");
  const Result found = query(
      "SELECT extnamespace::regnamespace, extversion,"
      "       (SELECT default_version FROM pg_available_extensions WHERE name = 'spind')"
      "FROM (SELECT) AS always LEFT JOIN pg_extension ON extname = 'spind'");
  extension_schema_ = found.text(0, 0);
  const std::string version = found.text(0, 1);
  const std::string available = found.text(0, 2);
  const std::string database = "database \"" + database_name() + '"';
  if (version.empty()) {
    throw Failure{"extension \"spind\" does not exist in " + database + "; " +
                  (available.empty() ? "install it on the server, then " : "") +
                  "run CREATE EXTENSION spind there"};
  }
  const std::string wanted = without_patch_level(assets::version);
  if (without_patch_level(version) == wanted) return;
  // This loads the library, which says what to do if the extension has not caught up with it.
  query("SELECT @extschema@.spind_placeholders()");
  throw Failure{subst("version mismatch: this command is %s, but the extension in %s is %s; %s",
                      assets::version, database, version,
                      without_patch_level(available) == wanted
                          ? "run ALTER EXTENSION spind UPDATE there"
                          : "use the command that came with it")};
}

}  // namespace spind::client
