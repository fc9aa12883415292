#include "client/formats/script.h"

#include "client/formats/respelling.h"
#include "client/output.h"

namespace spind::client {

using model::subst;

std::string as_script(const std::vector<Commented>& statements, const char* when_empty) {
  model::Strings parts;
  for (const auto& [comment, sql] : statements) {
    // A line break in a name must not end the comment.
    parts.push_back(subst("-- %s\n%s%s\n", printable(comment), sql, sql.ends_with(';') ? "" : ";"));
  }
  return parts.empty() ? subst("-- %s\n", when_empty) : model::join(parts, "\n");
}

std::string steps_as_script(const Rows& steps) {
  std::vector<Commented> statements;
  for (const Row& step : steps.each()) {
    const std::string lock = step["lock"].value_or("none");
    statements.push_back({subst("%s. %s%s", step.text("step"), respelled(step.text("note")),
                                lock == "none" ? "" : subst(" (lock: %s)", lock)),
                          step.text("sql")});
  }
  return as_script(statements, "Nothing is left to do.");
}

// psql takes a script from a pipe to be in the database's encoding, and one from a file perhaps to
// be in the locale's.  The bytes of SQL_ASCII were never converted, and must not be checked.
std::string for_psql(const std::string& script, const std::string& server_encoding) {
  if (server_encoding == "UTF8") return script;
  return subst("SET client_encoding = '%s';\n\n%s",
               server_encoding == "SQL_ASCII" ? "SQL_ASCII" : "UTF8", script);
}

}  // namespace spind::client
