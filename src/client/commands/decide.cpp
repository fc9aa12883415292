// The commands that change decisions: all of those named, or none.

#include "client/commands/arguments.h"
#include "client/commands/commands.h"
#include "client/commands/filter.h"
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

// A few are confirmed one by one.
int confirm(Service& service, const Options& options, const std::vector<Id>& ids,
            std::string_view one, std::string_view many) {
  constexpr std::size_t kFew = 10;
  const auto each = [&](Id id) { return subst(one, id); };
  return commit_and_confirm(
      service, options,
      ids.size() <= kFew ? join(spell_each(ids, each), "") : subst(many, ids.size()));
}

int decide(Service& service, const Options& options, Verdict verdict) {
  const std::vector<Id> ids = Filter(service, options, options.arguments).ids();
  service.decide(ids, verdict, options.text("note"));
  const std::string done = name_of(verdict) + ".\n";
  return confirm(service, options, ids, "Suggestion %s is " + done, "%s suggestions are " + done);
}

// Those of a filter that have no decision are passed over.
std::vector<Id> decided_among(Service& service, const Options& options) {
  const Filter filter(service, options, options.arguments);
  std::vector<Id> ids = filter.ids();
  if (filter.is_list()) return ids;
  const Rows decisions = service.list(Service::View::kDecisions);
  const Strings decided =
      spell_each(decisions.each(), [](const Row& row) { return row.text("id"); });
  std::erase_if(ids, [&](Id id) { return !contains(decided, std::to_string(id)); });
  if (ids.empty()) throw Failure{"none of these suggestions has a decision"};
  return ids;
}

}  // namespace

int accept(Service& service, const Options& options) {
  return decide(service, options, Verdict::kAccepted);
}

int reject(Service& service, const Options& options) {
  return decide(service, options, Verdict::kRejected);
}

int retract(Service& service, const Options& options) {
  const std::vector<Id> ids = decided_among(service, options);
  for (const Id id : ids) service.retract(id);
  return confirm(service, options, ids, "The decision on %s is retracted.\n",
                 "%s decisions are retracted.\n");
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
