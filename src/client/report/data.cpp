#include "client/report/data.h"

#include <algorithm>
#include <ctime>

#include "client/assets.h"
#include "client/commands/commands.h"
#include "client/formats/data.h"
#include "client/formats/script.h"
#include "client/formats/utf8.h"
#include "client/output.h"
#include "client/report/diagrams.h"
#include "core/model/json.h"

namespace spind::client {
namespace {

using View = Service::View;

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
  return subst(R"({"database":%s,"written_at":%s000,"version":%s,"runs":%s})",
               as_json(service.database_name()), std::time(nullptr), as_json(assets::version),
               as_json_array(runs));
}

// Gives each side its table's number, which sorts as the names do, and a title.
void add_tables(Rows& keys) {
  using Name = std::pair<std::string, std::string>;
  const auto table_of = [](const Row& key, const std::string& side) {
    return Name(key.text(side + "_schema"), key.text(side + "_table"));
  };
  std::map<Name, std::string> numbers;
  for (const Row& key : keys.each()) {
    for (const char* side : {"dep", "ref"}) numbers.try_emplace(table_of(key, side));
  }
  std::size_t padded = 10'000'000;
  for (auto& [name, number] : numbers) number = std::to_string(++padded).substr(1);

  for (const std::string side : {"dep", "ref"}) {
    keys.add_column({side}, [&](const Row& key) { return numbers.at(table_of(key, side)); });
    keys.add_column({side + "_name"}, [&](const Row& key) {
      const auto [schema, table] = table_of(key, side);
      const bool is_one_schema = numbers.begin()->first.first == numbers.rbegin()->first.first;
      return is_one_schema ? table : subst("%s.%s", schema, table);
    });
  }
}

void add_history(Rows& keys, Rows history) {
  history.sort_by({"counted_at"});
  std::map<Cell, std::vector<Cells>> counts;
  for (const Row& count : history.each()) {
    if (!count["id"] || !count["orphan_rows"]) continue;
    counts[count["id"]].push_back({count["counted_at"], count["orphan_rows"]});
  }
  keys.add_column({"history", Holds::kJson}, [&](const Row& key) {
    return as_json_array({{{"at", Holds::kTime}, {"orphans", Holds::kNumber}}, counts[key["id"]]});
  });
}

// The suggestions, best first, and then the others.
Rows described_keys(Service& service, const Options& options) {
  Rows keys = service.keys(options.text("label"));
  add_tables(keys);
  add_history(keys, labelled(service.list(View::kHistory), options));
  keys.sort_by({"-score", "id", "dep_name", "dep_columns", "ref_name"});
  std::stable_partition(keys.cells.begin(), keys.cells.end(), [&](const Cells& key) {
    return Row(keys.headings, key)["status"] != "enforced";
  });
  return keys;
}

// A plan that cannot be made, say for a table dropped just now, must not cost the whole report.
std::string plans_as_json(Service& service, const Rows& keys) {
  std::vector<Id> ids;
  for (const Row& key : keys.each()) {
    if (key["id"] && key["status"] != "enforced") ids.push_back(std::stoll(key.text("id")));
  }
  JsonObject scripts;
  for (const auto& [id, plan] : service.plans(ids, {})) {
    scripts.add(std::to_string(id), plan.failure
                                        ? subst("-- No plan: %s\n", printable(*plan.failure))
                                        : steps_as_script(plan.steps));
  }
  return scripts.text();
}

std::string shortened(const std::string& text, std::size_t most_characters) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < text.size();) {
    starts.push_back(at);
    at += std::max<std::size_t>(1, utf8_length(std::string_view(text).substr(at)));
  }
  return starts.size() > most_characters ? text.substr(0, starts[most_characters - 3]) + "..."
                                         : text;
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
  const Rows keys = described_keys(service, options);
  const std::string plans = plans_as_json(service, keys);
  return as_valid_utf8(subst("{\"summary\":%s,\n\"keys\":%s,\n\"plans\":%s,\n\"diagrams\":%s}",
                             summary, as_json_array(keys), plans, diagrams_as_json(keys)),
                       kInStrings);
}

}  // namespace spind::client
