#include "client/report/data.h"

#include <ctime>

#include "client/assets.h"
#include "client/commands/commands.h"
#include "client/commands/entries.h"
#include "client/formats/data.h"
#include "client/formats/respelling.h"
#include "client/formats/script.h"
#include "client/formats/utf8.h"
#include "client/output.h"
#include "client/report/diagrams.h"
#include "client/report/relationships.h"
#include "client/report/values.h"
#include "client/state/identity.h"
#include "core/model/json.h"

namespace spind::client {
namespace {

using View = Service::View;

// The browser keeps a review under this, so two databases of one name must differ in it.
std::string database_id(Connection& connection) {
  const state::Identity identity = state::Identity::of(connection);
  const std::string text =
      subst("%s %s", identity.oid, identity.system_identifier.value_or(join(identity.tables, " ")));
  return subst("%s %s", identity.name, std::hash<std::string>()(text));
}

std::string summary_as_json(Service& service, const Options& options) {
  const Rows skipped = service.list(View::kSkipped);
  std::map<Cell, std::size_t> tables_skipped;
  for (const Row& row : skipped.each()) tables_skipped[row["run_id"]] += row["column_name"] ? 0 : 1;

  Rows all = labelled(service.list(View::kRuns), options);
  all.sort_by({"-run_id"});
  Rows runs{{{"label"},
             {"finished_at", Holds::kTime},
             {"tables_read", Holds::kNumber},
             {"rows_read", Holds::kNumber},
             {"tables_skipped", Holds::kNumber}}};
  for (const Row& run : all.each()) {
    if (run["is_current"] != "t") continue;
    runs.cells.push_back({run["label"], run["finished_at"], run["tables_read"], run["rows_read"],
                          std::to_string(tables_skipped[run["run_id"]])});
  }
  // JavaScript takes a number for milliseconds since 1970.
  return subst(
      R"({"database":%s,"database_id":%s,"written_at":%s000,"version":%s,"has_values":%s,"runs":%s})",
      as_json(service.database_name()), as_json(database_id(service.connection())),
      std::time(nullptr), as_json(assets::version), as_json(options.has("values")),
      as_json_array(runs));
}

// A plan that cannot be made, say for a table dropped just now, must not cost the whole report.
// Returns the plans by id, and holds back those that the page could not give to psql.
std::string plans_as_json(Service& service, const Options& options, Rows& keys) {
  std::vector<Id> ids;
  for (const Row& key : keys.each()) {
    if (is_open(key)) ids.push_back(std::stoll(key.text("id")));
  }
  const bool has_values = options.has("values");
  JsonObject scripts;
  std::map<Cell, Cell> obstacles;
  for (auto& [id, plan] : service.plans(ids, {})) {
    if (!has_values) remove_values(plan);
    const std::string script = plan.failure ? subst("-- No plan: %s\n", printable(*plan.failure))
                                            : steps_as_script(plan.steps);
    scripts.add(std::to_string(id), script);
    if (plan.failure) obstacles[std::to_string(id)] = "no plan could be made";
    if (!is_valid_utf8(script)) obstacles[std::to_string(id)] = "a name is not in UTF-8";
  }
  for (Cells& cells : keys.cells) {
    const Row key(keys.headings, cells);
    Cell& held_back = cells[place_of(keys.headings, "held_back")];
    held_back = held_back ? respelled(*held_back) : obstacles[key["id"]];
    if (!is_valid_utf8(key.text("identity"))) cells[place_of(keys.headings, "identity")].reset();
  }
  return scripts.text();
}

// Those with several members, as places in `keys`, where the open ones come first.
std::string entries_as_json(Rows keys) {
  keys.keep_if(is_open);
  std::size_t place = 0;
  keys.add_column({"place"}, [&](const Row&) { return std::to_string(place++); });
  std::vector<JsonObject> entries;
  for (const Entry& entry : entries_of(keys)) {
    if (entry.members.size() == 1) continue;
    std::vector<std::size_t> places;
    places.reserve(entry.members.size());
    for (const Row& key : entry.members) places.push_back(std::stoul(key.text("place")));
    entries.emplace_back()
        .add("members", places)
        .add("differing", entry.differing)
        .add("schemas", entry.schemas)
        .add("selector", entry.selector);
  }
  return as_json(entries);
}

// What the two downloads start with.
std::string headings_as_json(Service& service) {
  const app::Selection nothing{.ids = std::vector<Id>{}};
  return JsonObject()
      .add("decisions", service.export_as("decisions", nothing))
      .add("script", for_psql("", service.connection().server_encoding()))
      .text();
}

std::string caption_of(const Row& key) {
  std::string orphans = key["orphan_rows"].value_or("0");
  for (auto at = std::ssize(orphans) - 3; at > 0; at -= 3) orphans.insert(at, ",");
  return join({shortened(key.text("condition"), 40),
               orphans == "0" ? "" : orphans + (orphans == "1" ? " orphan" : " orphans")},
              ", ");
}

std::string diagrams_as_json(const Rows& keys) {
  std::vector<Key> drawn;
  for (const Row& key : keys.each()) {
    const auto side = [&](const std::string& which) {
      return Key::Side{key.text(which), key.text(which + "_name"),
                       join(key.list(which + "_columns"), ", ")};
    };
    drawn.push_back({side("dep"), side("ref"), caption_of(key)});
  }
  try {
    return draw_diagrams(drawn);
  } catch (const Failure& failure) {
    say("warning",
        {"the report has no diagrams: " + failure.message, failure.hint, failure.detail});
    return "{}";
  }
}

}  // namespace

std::string report_data(Service& service, const Options& options) {
  const std::string summary = summary_as_json(service, options);
  auto [keys, former] = relationships_for(service, options);
  const std::string headings = headings_as_json(service);
  const std::string plans = plans_as_json(service, options, keys);
  const Strings members{
      R"("summary":)" + summary,
      R"("headings":)" + headings,
      R"("keys":)" + as_json_array(keys),
      R"("former":)" + as_json_array(former),
      R"("entries":)" + entries_as_json(keys),
      R"("plans":)" + plans,
      R"("values":)" + (options.has("values") ? orphan_values_as_json(service, keys) : "{}"),
      R"("diagrams":)" + diagrams_as_json(keys)};
  return as_valid_utf8('{' + join(members, ",\n") + '}', kInStrings);
}

}  // namespace spind::client
