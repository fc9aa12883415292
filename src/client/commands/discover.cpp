// The commands that list suggestions: those of a new run, and the stored ones.

#include <cstdlib>

#include "client/commands/commands.h"
#include "client/commands/filter.h"
#include "client/commands/listing.h"
#include "client/commands/suggestions.h"
#include "client/formats/numbers.h"
#include "client/output.h"

namespace spind::client {

app::Arguments arguments_of(Service& service, const Options& options) {
  app::Arguments given;
  for (const std::string& name : options.values("table")) {
    (given.tables ? *given.tables : given.tables.emplace()).push_back(service.table(name));
  }
  given.schemas = options.schemas();
  if (given.schemas.empty()) {
    given.schemas = {service.current_schema()};
    if (given.schemas[0].empty() && !given.tables) {
      throw Failure{"no schema on the search path exists", "Name one: spind discover SCHEMA"};
    }
  }
  if (const char* share = options.value("threshold")) given.threshold = std::strtod(share, nullptr);
  given.max_arity = options.count("max-arity");
  given.search = options.text("search").value_or(given.search);
  given.nulls = options.text("nulls").value_or(given.nulls);
  given.duplicates = options.text("duplicates").value_or(given.duplicates);
  given.compare = options.text("compare").value_or(given.compare);
  given.exclude = options.values("exclude");
  given.include_empty = options.has("include-empty");
  given.nested = options.has("nested");
  given.label = options.text("label");
  given.store = !options.has("no-store");
  return given;
}

namespace {

// "No suggestions" would read as good news.
void require_some_table(Service& service, const Label& label) {
  Rows runs = service.list(Service::View::kRuns);
  runs.keep_if([&](const Row& row) { return row["label"] == label; });
  runs.sort_by({"-run_id"});
  if (runs.front()["tables_read"] != "0") return;
  Rows skipped = service.list(Service::View::kSkipped);
  skipped.keep_if([&](const Row& row) { return row["run_id"] == runs.front()["run_id"]; });
  if (skipped.empty()) return;
  throw Failure{
      "no table could be read, so the last results stay", "",
      subst("Table %s: %s.", skipped.front().text("table_name"), skipped.front().text("reason"))};
}

}  // namespace

int discover(Service& service, const Options& options) {
  const app::Arguments arguments = arguments_of(service, options);
  const bool is_quiet = options.has("quiet");
  const std::optional<std::string> state = service.state_path();
  if (state && !is_quiet) {
    say("notice", {subst(R"(working without the extension, with state file "%s")", *state)});
  }
  ProgressBar bar(is_quiet);

  // Only a stored run has suggestions.
  if (!arguments.store || !service.can_store()) {
    const Rows found = service.discover_only(arguments, bar);
    if (arguments.store && !state && !is_quiet) {
      say("hint", {"With --state FILE the command keeps results and suggestions in that file."});
    }
    Speller names(service, found);
    return print(options, render(options, found, names.dependencies(), "No dependencies."));
  }
  const Rows runs = service.discover(arguments, bar);
  if (runs.empty()) throw Failure{"the run stored nothing that you may read"};
  const Row run = runs.front();
  if (run["rows_read"] == "0") require_some_table(service, run["label"]);
  service.commit();

  const Rows suggestions = suggestions_of(service, run["label"]);
  std::string text = render_suggestions(service, options, suggestions, Layout::kAllInEntries);
  if (options.format() == "text" && !is_quiet) {
    const std::string reused = run["rows_reused"].value_or("0");
    text += subst("\nRead %s rows%s in %s s, and stored the results under the label \"%s\".\n",
                  run.text("rows_read"), reused == "0" ? "" : " and reused " + reused,
                  rounded(run["seconds"], 1).value_or(""), printable(run.text("label")));
    if (!suggestions.empty())
      text += "Next: spind explain ID, spind accept ID, spind ddl ID, spind report -o FILE\n";
  }
  return print(options, text);
}

int suggest(Service& service, const Options& options) {
  const Filter filter(service, options, options.arguments);
  require_results(service);
  const Layout layout = !options.arguments.empty() ? Layout::kSingly
                        : filter.is_given()        ? Layout::kInEntries
                                                   : Layout::kAllInEntries;
  return print(options, render_suggestions(service, options, filter.suggestions(), layout));
}

}  // namespace spind::client
