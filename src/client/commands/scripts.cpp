// The commands that print text for psql or another program to read.

#include "client/commands/arguments.h"
#include "client/commands/commands.h"
#include "client/commands/listing.h"
#include "client/formats/respelling.h"
#include "client/formats/script.h"
#include "client/formats/utf8.h"

namespace spind::client {
namespace {

int print_steps(Service& service, const Options& options, const Rows& steps,
                const std::string& ending = "") {
  if (options.format() != "text") return print(options, as_data(options, steps));
  return print(options, for_psql(steps_as_script(steps) + (steps.empty() ? "" : ending),
                                 service.connection().server_encoding()));
}

// Only with the extension can a repair count the orphans by itself.
std::string reminder_to_recount(Service& service, Id id) {
  if (!service.state_path()) return "";
  return subst("\n-- Afterwards, run \"spind recount %s\" to bring the status up to date.\n", id);
}

}  // namespace

int ddl(Service& service, const Options& options) {
  const Id id = id_in(options.arguments[0]);
  if (options.has("deferred") && options.has("no-deferred")) {
    fail_usage("options --deferred and --no-deferred cannot be used together");
  }
  plan::KeyOptions key{options.text("on-delete"), std::nullopt, !options.has("no-index")};
  if (options.has("deferred") || options.has("no-deferred")) key.deferred = options.has("deferred");
  return print_steps(service, options, service.ddl(id, key));
}

int fix(Service& service, const Options& options) {
  const Id id = id_in(options.arguments[0]);
  const Rows steps = service.fix(id, options.arguments[1]);
  return print_steps(service, options, steps, reminder_to_recount(service, id));
}

int undo(Service& service, const Options& options) {
  const Id id = id_in(options.arguments[0]);
  const Rows steps = service.undo(id);
  return print_steps(service, options, steps, reminder_to_recount(service, id));
}

int export_keys(Service& service, const Options& options) {
  if (options.has("format") == (options.argument(0) != nullptr)) {
    fail_usage(
        "\"export\" needs one format: sql, decisions, json, mermaid, dot, dbml, dbt, tbls or "
        "metanome");
  }
  const char* typed = options.value("format", options.argument(0));
  const Oid around = options.has("around") ? service.table(options.value("around")) : 0;
  std::string text = service.export_as(typed, options.text("label"), around);
  if (!text.empty() && !text.ends_with('\n')) text += '\n';

  // What goes back to a database must keep the bytes of its names.
  const std::string format = as_keyword(typed);
  if (format == "decisions") return print(options, text);
  if (format == "sql") {
    return print(options, for_psql(with_respelled_comments(text, "--"),
                                   service.connection().server_encoding()));
  }
  if (format == "dbt") text = with_respelled_comments(text, "#");
  return print(options, as_valid_utf8(text, kInStrings));
}

}  // namespace spind::client
