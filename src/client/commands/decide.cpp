// The commands that change decisions: all of those named, or none.

#include "client/commands/arguments.h"
#include "client/commands/commands.h"
#include "client/commands/filter.h"
#include "client/commands/listing.h"
#include "client/formats/utf8.h"
#include "client/output.h"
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

// To accept again forgives growth, so a filter does that only if it asks for decided ones.
std::size_t drop_approved(Service& service, std::vector<Id>& ids) {
  const Rows keys = service.keys({});
  std::set<Cell> approved;
  for (const Row& key : keys.each()) {
    if (key["decision"]) approved.insert(key["id"]);
  }
  return std::erase_if(ids, [&](Id id) { return approved.contains(std::to_string(id)); });
}

int decide(Service& service, const Options& options, Verdict verdict) {
  const Filter filter(service, options, options.arguments);
  std::vector<Id> ids = filter.ids();
  if (verdict == Verdict::kAccepted && !filter.is_list() && !options.has("decision")) {
    const std::size_t known = drop_approved(service, ids);
    if (known > 0 && !options.has("quiet")) {
      say("notice", {subst("%s accepted or declared already", counted(known, "was", "were"))});
    }
  }
  service.decide(ids, verdict, options.text("note"));
  const std::string done = name_of(verdict) + ".\n";
  return confirm(service, options, ids, "Suggestion %s is " + done, "%s suggestions are " + done);
}

// Those of a filter that have no decision are passed over.
std::vector<Id> decided_among(Service& service, const Options& options) {
  const Filter filter(service, options, options.arguments);
  // Decisions have no label.
  std::vector<Id> ids =
      filter.ids(options.has("label") ? Filter::Among::kKeys : Filter::Among::kDecisions);
  if (filter.is_list()) return ids;
  const Rows decisions = service.list(Service::View::kDecisions);
  const Strings decided =
      spell_each(decisions.each(), [](const Row& row) { return row.text("id"); });
  std::erase_if(ids, [&](Id id) { return !contains(decided, std::to_string(id)); });
  if (ids.empty()) throw Failure{"none of these suggestions has a decision"};
  return ids;
}

// The server would name only the bytes.  A SQL_ASCII database takes any.
void require_utf8(Service& service, std::string_view text) {
  if (service.connection().server_encoding() == "SQL_ASCII") return;
  for (std::size_t line = 1, length = 0; !text.empty(); text.remove_prefix(length)) {
    line += text.front() == '\n' ? 1 : 0;
    if ((length = utf8_length(text)) > 0) continue;
    throw Failure{subst("line %s of the decisions is not in UTF-8", line),
                  "Save the file as UTF-8."};
  }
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
  const std::string text = kept ? *kept : text_in(path, kDecisionsFile);
  require_utf8(service, text);
  const std::int64_t count = service.import_decisions(text);
  return commit_and_confirm(service, options,
                            subst("Imported %s.\n", counted(count, "decision", "decisions")));
}

}  // namespace spind::client
