// The commands that print scripts for psql.

#include "client/commands/arguments.h"
#include "client/commands/commands.h"
#include "client/commands/filter.h"
#include "client/commands/listing.h"
#include "client/formats/script.h"

namespace spind::client {
namespace {

int print_steps(Service& service, const Options& options, const Rows& steps,
                const std::string& ending = "") {
  if (options.format() != "text") return print(options, as_data(options, steps));
  return print(options, for_psql(steps_as_script(steps) + (steps.empty() ? "" : ending),
                                 service.connection().server_encoding()));
}

// All or none, as a script with a gap would pass for whole.
int print_plans(Service& service, const Options& options, const std::vector<Id>& ids,
                const plan::KeyOptions& key) {
  std::map<Id, Service::Plan> plans = service.plans(ids, key);
  Strings scripts;
  Rows all;
  for (const Id id : ids) {
    auto& [steps, failure] = plans.at(id);
    if (failure) throw Failure{subst("there is no plan for suggestion %s: %s", id, *failure)};
    scripts.push_back(subst("-- Suggestion %s\n\n%s", id, steps_as_script(steps)));
    steps.add_column({"id", Holds::kNumber}, [&](const Row&) { return std::to_string(id); });
    all.headings = steps.headings;
    std::ranges::move(steps.cells, std::back_inserter(all.cells));
  }
  if (options.format() != "text") return print(options, as_data(options, all));
  return print(options, for_psql(join(scripts, "\n"), service.connection().server_encoding()));
}

// Only with the extension can a repair count the orphans by itself.
std::string reminder_to_recount(Service& service, Id id) {
  if (!service.state_path()) return "";
  return subst("\n-- Afterwards, run \"spind recount %s\" to bring the status up to date.\n", id);
}

}  // namespace

int ddl(Service& service, const Options& options) {
  if (options.has("deferred") && options.has("no-deferred")) {
    fail_usage("options --deferred and --no-deferred cannot be used together");
  }
  plan::KeyOptions key{options.text("on-delete"), std::nullopt, !options.has("no-index")};
  if (options.has("deferred") || options.has("no-deferred")) key.deferred = options.has("deferred");
  const Filter filter(service, options, options.arguments);
  const std::vector<Id> ids = filter.ids();
  if (filter.is_list() && ids.size() == 1)
    return print_steps(service, options, service.ddl(ids[0], key));
  return print_plans(service, options, ids, key);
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

}  // namespace spind::client
