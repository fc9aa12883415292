// The HTML report: page.html, filled with a style sheet, the data as JSON and scripts.
// The scripts build the page from the JSON, so no name is ever read as markup.

#include <unistd.h>

#include "client/assets.h"
#include "client/commands/commands.h"
#include "client/output.h"
#include "client/report/data.h"
#include "client/signals.h"

namespace spind::client {
namespace {

// A plan may look into its table, and must not wait all night for one that is locked.
void limit_lock_waits(Connection& connection) {
  const std::string given = connection.query("SHOW lock_timeout").value();
  for (const char* setting : {"lock_timeout", "spind.lock_wait"}) {
    connection.set(setting, given == "0" ? "1s" : given);
  }
}

}  // namespace

int report(Service& service, const Options& options) {
  if (!options.has("output") && isatty(STDOUT_FILENO)) {
    throw Failure{"the report needs a file to go to", "Try \"spind report -o report.html\"."};
  }
  limit_lock_waits(service.connection());
  require_results(service);
  // Unescaped, a name could end the script element.
  const std::string data = replaced(report_data(service, options), "<", "\\u003c");
  // Each may use those before it.
  const std::string script = join(
      {assets::page_js, assets::keys_js, assets::decisions_js, assets::downloads_js,
       assets::filters_js, assets::summary_js, assets::rows_js, assets::list_js, assets::chart_js,
       assets::detail_js, assets::diagram_js, assets::keyboard_js, assets::address_js},
      "");
  check_signals();
  write_output(options.value("output"), subst(assets::page_html, assets::page_css, data, script));
  return kSuccess;
}

}  // namespace spind::client
