#include "client/services/choice.h"

#include "client/assets.h"
#include "client/services/extension.h"
#include "client/services/local.h"

namespace spind::client {
namespace {

constexpr const char* kStateHint = "With --state FILE the command works without the extension.";

std::string without_patch_level(const std::string& version) {
  return version.substr(0, version.find('.', version.find('.') + 1));
}

Failure mismatch(Connection& connection, const std::string& schema, const std::string& version,
                 const std::string& available) {
  try {
    // This loads the library, which says what to do if the extension has not caught up with it.
    connection.query(subst("SELECT %s.spind_placeholders()", schema));
  } catch (const Failure& failure) {
    return {failure.message, join({failure.hint, kStateHint}, " "), failure.detail};
  }
  return {
      subst(R"(version mismatch: this command is %s, but the extension in database "%s" is %s; %s)",
            assets::version, connection.database_name(), version,
            without_patch_level(available) == without_patch_level(assets::version)
                ? "run ALTER EXTENSION spind UPDATE there"
                : "use the command that came with it"),
      kStateHint};
}

}  // namespace

std::unique_ptr<Service> choose_service(Connection& connection, const Options& options) {
  // The server would refuse to send bytes that are not UTF-8.
  if (connection.server_encoding() == "SQL_ASCII") connection.use_server_encoding();
  if (options.has("state")) return local_service(connection, options, "Leave out --state.");

  const Result found = connection.query(
      "SELECT extnamespace::regnamespace, extversion,"
      "       (SELECT default_version FROM pg_available_extensions WHERE name = 'spind')"
      "FROM (SELECT) AS always LEFT JOIN pg_extension ON extname = 'spind'");
  const std::string schema = found.text(0, 0);
  const std::string version = found.text(0, 1);
  const std::string available = found.text(0, 2);
  if (version.empty()) {
    return local_service(connection, options,
                         subst(R"(%s CREATE EXTENSION spind in database "%s".)",
                               available.empty() ? "Install it on the server, then run" : "Run",
                               connection.database_name()));
  }
  if (without_patch_level(version) != without_patch_level(assets::version)) {
    throw mismatch(connection, schema, version, available);
  }
  return extension_service(connection, schema);
}

}  // namespace spind::client
