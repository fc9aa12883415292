// Prints the metrics in Prometheus's text format.

#include "client/commands/commands.h"
#include "client/commands/listing.h"
#include "client/output.h"

namespace spind::client {
namespace {

// The format takes only UTF-8, and knows only these three escapes.
std::string as_label_value(const std::string& text) {
  const std::string valid = replaced(printable(text, "\n"), "\\", R"(\\)");
  return '"' + replaced(replaced(valid, "\"", R"(\")"), "\n", R"(\n)") + '"';
}

}  // namespace

int metrics(Service& service, const Options& options) {
  const Rows rows = service.metrics();
  std::string text;
  std::string family;
  for (const Row& row : rows.each()) {
    if (row.text("name") != family) {
      family = row.text("name");
      text += subst("# HELP %1 %2\n# TYPE %1 gauge\n", family, row.text("help"));
    }
    Strings labels = row.list("keys");
    const Strings values = row.list("texts");
    for (std::size_t i = 0; i < labels.size(); ++i) labels[i] += '=' + as_label_value(values.at(i));
    text += subst("%s{%s} %s\n", family, join(labels, ","), row.text("value"));
  }
  return print(options, text);
}

}  // namespace spind::client
