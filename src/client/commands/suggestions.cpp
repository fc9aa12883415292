#include "client/commands/suggestions.h"

#include "client/commands/entries.h"
#include "client/commands/listing.h"
#include "client/formats/table.h"

namespace spind::client {
namespace {

constexpr std::size_t kMostNamed = 8;

std::string some_of(Strings names) {
  if (names.size() <= kMostNamed) return join(names, ", ");
  const std::size_t more = names.size() - kMostNamed;
  names.resize(kMostNamed);
  return subst("%s and %s more", join(names, ", "), more);
}

Cell sum_of(const std::vector<Row>& rows, const char* column) {
  Cell sum;
  for (const Row& row : rows) {
    if (row[column])
      sum = std::to_string(std::stoll(sum.value_or("0")) + std::stoll(row.text(column)));
  }
  return sum;
}

std::string span_of_confidence(const std::vector<Row>& rows) {
  Strings present;
  for (const char* level : {"high", "medium", "low"}) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return row["confidence"] == level; })) {
      present.emplace_back(level);
    }
  }
  return present.size() < 2 ? join(present, "") : present.front() + '-' + present.back();
}

Cell decision_of(const std::vector<Row>& rows) {
  const auto is_alike = [&](const Row& row) { return row["decision"] == rows[0]["decision"]; };
  return std::ranges::all_of(rows, is_alike) ? rows[0]["decision"] : "some";
}

class Lines {
 public:
  Lines(Service& service, const Rows& rows) : names_(service, rows) {}

  void add(const Row& row) {
    add_line(row.text("id"), {row}, names_.relationship(row, row["condition"]));
  }

  // One line for the typical members, and then one for each of the others.
  void add(const Entry& entry, const Strings& lacking) {
    if (entry.members.size() == 1) {
      add(entry.members[0]);
    } else {
      std::vector<Row> typical;
      for (std::size_t place = 0; place < entry.members.size(); ++place) {
        if (!std::ranges::binary_search(entry.differing, place))
          typical.push_back(entry.members[place]);
      }
      add_line(typical[0].text("id") + '+', typical, title_of(entry));
    }
    for (const std::size_t place :
         std::span(entry.differing).first(std::min(entry.differing.size(), kMostNamed))) {
      const Row& row = entry.members[place];
      add_line(row.text("id"), {row},
               entry.selector.empty() ? "  differs in " + names_.quoted(row.text("dep_schema"))
                                      : "  differs: " + names_.relationship(row, row["condition"]));
    }
    if (entry.differing.size() > kMostNamed) {
      add_remark(subst("  and %s more that differ", entry.differing.size() - kMostNamed));
    }
    if (!lacking.empty()) {
      add_remark("  enforced, settled or not found in " +
                 some_of(spell_each(lacking,
                                    [&](const std::string& name) { return names_.quoted(name); })));
    }
  }

  Rows shown{{{"id", Holds::kNumber},
              {"confidence"},
              {"status"},
              {"decision"},
              {"orphans", Holds::kNumber},
              {"placeholders", Holds::kNumber},
              {"deleted_orphans", Holds::kNumber},
              {"relationship"}}};

 private:
  void add_line(const std::string& id, const std::vector<Row>& rows, const std::string& text) {
    const Cell placeholders = sum_of(rows, "placeholder_rows");
    const std::string confidence = span_of_confidence(rows);
    const bool is_broken =
        std::ranges::any_of(rows, [](const Row& row) { return row["is_broken"] == "t"; });
    shown.cells.push_back(
        {id, confidence.empty() ? Cell() : confidence, rows[0]["status"], decision_of(rows),
         sum_of(rows, "orphan_rows"), placeholders != "0" ? placeholders : Cell(),
         sum_of(rows, "deleted_orphan_rows"), text + (is_broken ? ": broken" : "")});
  }

  void add_remark(const std::string& text) {
    shown.cells.emplace_back(shown.headings.size()).back() = text;
  }

  std::string title_of(const Entry& entry) {
    const Row& first = entry.members[entry.typical];
    std::string title = names_.relationship(first, first["condition"]);
    if (!entry.selector.empty()) {
      Strings parents;
      for (const Row& row : entry.members) {
        const std::string& parent = names_.quoted(row.text("ref_table"));
        if (!contains(parents, parent)) parents.push_back(parent);
      }
      title = subst("%s by %s -> %s", names_.side(first, "dep"), entry.selector, some_of(parents));
    }
    if (entry.schemas.size() == 1) return title;
    return subst("*%s, in %s schemas", title.substr(names_.quoted(first.text("dep_schema")).size()),
                 entry.schemas.size());
  }

  Speller names_;
};

// A tenant's peers are the schemas with which it shares the most keys.
class Tenants {
 public:
  explicit Tenants(const std::vector<Entry>& entries) {
    std::map<Strings, std::size_t> keys;
    for (const Entry& entry : entries) keys[entry.schemas] += entry.schemas.size() - 1;
    std::map<std::string, std::size_t> most;
    for (const auto& [schemas, count] : keys) {
      for (const std::string& schema : schemas) {
        if (count <= most[schema]) continue;
        most[schema] = count;
        peers_[schema] = schemas;
      }
    }
  }

  // Where only a few have a key, it is they that differ.
  Strings lacking(const Entry& entry) {
    Strings others;
    std::ranges::set_difference(peers_[entry.schemas[0]], entry.schemas,
                                std::back_inserter(others));
    return others.size() < entry.schemas.size() ? others : Strings{};
  }

 private:
  std::map<std::string, Strings> peers_;
};

}  // namespace

std::string render_suggestions(Service& service, const Options& options, const Rows& rows,
                               Layout layout) {
  if (options.format() != "text") return as_data(options, rows);
  if (rows.empty()) return "No suggestions.\n";
  Lines table(service, rows);
  if (layout == Layout::kSingly) {
    for (const Row& row : rows.each()) table.add(row);
    return as_table(table.shown, output_width(options));
  }
  const std::vector<Entry> entries = entries_of(rows);
  Tenants tenants(entries);
  for (const Entry& entry : entries) {
    table.add(entry, layout == Layout::kAllInEntries ? tenants.lacking(entry) : Strings{});
  }
  const auto group =
      std::ranges::find_if(entries, [](const Entry& entry) { return entry.members.size() > 1; });
  std::string text = as_table(table.shown, output_width(options));
  if (group == entries.end() || options.has("quiet")) return text;
  return text + subst("\nAn id with a plus stands for several: \"spind suggest %s+\" lists them.\n",
                      group->members[group->typical].text("id"));
}

}  // namespace spind::client
