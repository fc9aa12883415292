// The command that prints the keys for another program to read.

#include "client/commands/commands.h"
#include "client/commands/filter.h"
#include "client/commands/listing.h"
#include "client/formats/respelling.h"
#include "client/formats/script.h"
#include "client/formats/utf8.h"

namespace spind::client {

int export_keys(Service& service, const Options& options) {
  const char* typed = options.value("format", options.argument(0));
  if (typed == nullptr) {
    fail_usage(R"("export" needs a format, such as sql, django, decisions or mermaid)");
  }
  const Filter filter(service, options,
                      std::span(options.arguments).subspan(options.has("format") ? 0 : 1));
  const std::string format = as_keyword(typed);
  const auto among = format == "decisions" ? Filter::Among::kDecisions : Filter::Among::kKeys;
  std::string text = service.export_as(
      typed,
      {options.text("label"), options.has("around") ? service.table(options.value("around")) : 0,
       filter.is_given() ? std::optional(filter.ids(among)) : std::nullopt});
  if (!text.empty() && !text.ends_with('\n')) text += '\n';

  // What goes back to a database must keep the bytes of its names.
  if (format == "decisions") return print(options, text);
  if (format.starts_with("sql")) {
    return print(options, for_psql(with_respelled_comments(text, "--"),
                                   service.connection().server_encoding()));
  }
  if (format == "dbt") text = with_respelled_comments(text, "#");
  return print(options, as_valid_utf8(text, kInStrings));
}

}  // namespace spind::client
