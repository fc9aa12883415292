// Prints the metrics in Prometheus's text format.

#include "core/app/metrics.h"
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

// The view cannot see the log of a pg_cron in another database.  Where the role cannot either, a
// failing job shows only by the age of its last success.
void add_failures_elsewhere(Service& service, Rows& rows) {
  Scheduler* scheduler = service.scheduler();
  Rows jobs;
  try {
    if (scheduler != nullptr) jobs = scheduler->schedules();
  } catch (const Failure&) {
    return;
  }
  for (const Row& job : jobs.each()) {
    const Strings texts{job.text("database"), job.text("label"), job.text("role")};
    const bool is_known = std::ranges::any_of(rows.each(), [&](const Row& row) {
      return row["name"] == app::kFailedRuns && row.list("texts") == texts;
    });
    if (is_known) continue;
    rows.cells.push_back({app::kFailedRuns, app::kFailedRunsHelp, "{database,label,role}",
                          array_literal(texts), job["failures"]});
  }
  rows.sort_by({"name"});
}

}  // namespace

int metrics(Service& service, const Options& options) {
  Rows rows = service.metrics();
  add_failures_elsewhere(service, rows);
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
