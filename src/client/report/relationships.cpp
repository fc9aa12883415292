#include "client/report/relationships.h"

#include <algorithm>

#include "client/commands/commands.h"
#include "client/formats/data.h"
#include "client/formats/respelling.h"
#include "client/report/values.h"

namespace spind::client {
namespace {

const Headings kNameColumns = {{"dep_schema"}, {"dep_table"}, {"dep_columns", Holds::kTexts},
                               {"ref_schema"}, {"ref_table"}, {"ref_columns", Holds::kTexts},
                               {"condition"}};

// Rows are matched by these, as a key that has become enforced has no id.
Cells names_in(const Row& row) {
  Cells names;
  for (const Heading& column : kNameColumns) names.push_back(row[column.name]);
  return names;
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

void add_history(Rows& keys, const Rows& history) {
  std::map<Cell, std::vector<Cells>> counts;
  for (const Row& count : history.each()) {
    if (!count["id"] || !count["orphan_rows"]) continue;
    counts[count["id"]].push_back({count["counted_at"], count["orphan_rows"]});
  }
  keys.add_column({"history", Holds::kJson}, [&](const Row& key) {
    return as_json_array({{{"at", Holds::kTime}, {"orphans", Holds::kNumber}}, counts[key["id"]]});
  });
}

// Two labels that cover a table tell of one change twice, and the newer stands.
void add_changes(Rows& keys, const Rows& changes, bool has_values) {
  std::map<Cells, std::map<Cell, Cells>> by_key;
  for (const Row& row : changes.each()) {
    const std::string note = respelled(row.text("note"));
    by_key[names_in(row)][row["is_check"]] = {row["change"], row["orphans_before"],
                                              row["orphans_now"], row["counted_at"],
                                              has_values ? note : without_quoted_value(note)};
  }
  keys.add_column({"changes", Holds::kJson}, [&](const Row& key) {
    Rows own{{{"change"},
              {"orphans_before", Holds::kNumber},
              {"orphans_now", Holds::kNumber},
              {"counted_at", Holds::kTime},
              {"note"}}};
    for (const auto& [is_check, change] : by_key[names_in(key)]) own.cells.push_back(change);
    return as_json_array(own);
  });
}

void add_notes(Rows& keys, const Rows& decisions) {
  const auto decided = [](const Row& row) { return std::pair(names_in(row), row["decision"]); };
  std::map<std::pair<Cells, Cell>, Row> newest;
  for (const Row& row : decisions.each()) newest.insert_or_assign(decided(row), row);
  for (const char* column : {"note", "decided_by"}) {
    keys.add_column({column}, [&](const Row& key) {
      const auto found = newest.find(decided(key));
      return found != newest.end() ? found->second[column] : Cell();
    });
  }
}

Rows former_of(const Rows& keys, const Rows& decisions, const Rows& changes) {
  Rows former{kNameColumns};
  former.headings.insert(former.headings.end(), {{"id", Holds::kNumber}, {"decision"}, {"status"}});
  std::set<Cells> known;
  for (const Row& key : keys.each()) known.insert(names_in(key));
  const auto add = [&](const Row& row, const Cell& decision) {
    Cells cells = names_in(row);
    if (!known.insert(cells).second) return;
    cells.insert(cells.end(), {row["id"], decision, decision.value_or("gone")});
    former.cells.push_back(std::move(cells));
  };
  for (const Row& row : decisions.each()) {
    if (row["decision"] == "rejected") add(row, row["decision"]);
  }
  for (const Row& row : changes.each()) {
    if (row["change"] == "gone" || row["change"] == "not_checked") add(row, {});
  }
  return former;
}

// A decision has no label, so it goes by the schemas in which the label has counted.
void keep_those_of_label(Rows& decisions, const Rows& keys, const Rows& history) {
  std::set<Cell> schemas;
  for (const Rows* rows : {&keys, &history}) {
    for (const Row& row : rows->each()) schemas.insert(row["dep_schema"]);
  }
  decisions.keep_if([&](const Row& row) { return schemas.contains(row["dep_schema"]); });
}

}  // namespace

Relationships relationships_for(Service& service, const Options& options) {
  Rows keys = service.keys(options.text("label"));
  add_tables(keys);
  keys.sort_by({"-score", "id", "dep_name", "dep_columns", "ref_name"});
  std::stable_partition(keys.cells.begin(), keys.cells.end(), [&](const Cells& key) {
    return is_open({keys.headings, key});
  });

  Rows history = labelled(service.list(Service::View::kHistory), options);
  Rows changes = labelled(service.list(Service::View::kChanges), options);
  Rows decisions = service.list(Service::View::kDecisions);
  history.sort_by({"counted_at"});
  changes.sort_by({"counted_at"});
  decisions.sort_by({"decided_at"});
  if (options.has("label")) keep_those_of_label(decisions, keys, history);

  Rows former = former_of(keys, decisions, changes);
  for (Rows* rows : {&keys, &former}) {
    add_history(*rows, history);
    add_changes(*rows, changes, options.has("values"));
    add_notes(*rows, decisions);
  }
  return {std::move(keys), std::move(former)};
}

}  // namespace spind::client
