// The commands that change decisions: all of those named, or none.

#include "client/commands/arguments.h"
#include "client/commands/commands.h"
#include "client/commands/listing.h"
#include "client/state/state_file.h"

namespace spind::client {
namespace {

constexpr Input kDecisionsFile = {"decisions", std::size_t{16} << 20,
                                  "\"spind export decisions\" writes such a file."};

int commit_and_confirm(Service& service, const Options& options, const std::string& confirmation) {
  service.commit();
  return print(options, options.has("quiet") ? "" : confirmation);
}

int for_each_id(Service& service, const Options& options, const char* confirmation,
                const std::function<void(Id)>& change) {
  std::string confirmations;
  std::set<Id> done;
  for (const std::string& word : options.arguments) {
    const Id id = id_in(word);
    if (!done.insert(id).second) continue;
    change(id);
    confirmations += subst(confirmation, id);
  }
  return commit_and_confirm(service, options, confirmations);
}

}  // namespace

int accept(Service& service, const Options& options) {
  return for_each_id(service, options, "Suggestion %s is accepted.\n",
                     [&](Id id) { service.decide(id, Verdict::kAccepted, options.text("note")); });
}

int reject(Service& service, const Options& options) {
  return for_each_id(service, options, "Suggestion %s is rejected.\n",
                     [&](Id id) { service.decide(id, Verdict::kRejected, options.text("note")); });
}

int retract(Service& service, const Options& options) {
  return for_each_id(service, options, "The decision on %s is retracted.\n",
                     [&](Id id) { service.retract(id); });
}

int declare(Service& service, const Options& options) {
  const NamedSide dep = side_at(service, options, 0);
  const Id id = service.declare(dep, side_at(service, options, 2), options.text("note"));
  if (options.format() == "text") {
    return commit_and_confirm(service, options, subst("Relationship %s is declared.\n", id));
  }
  service.commit();
  return print(options, as_data(options, {{{"id", Holds::kNumber}}, {{std::to_string(id)}}}));
}

int import_decisions(Service& service, const Options& options) {
  const std::string& path = options.arguments[0];
  const std::optional<std::string> kept =
      path != "-" ? StateFile::decisions_in(path) : std::nullopt;
  const std::int64_t count = service.import_decisions(kept ? *kept : text_in(path, kDecisionsFile));
  return commit_and_confirm(service, options,
                            subst("Imported %s.\n", counted(count, "decision", "decisions")));
}

}  // namespace spind::client
