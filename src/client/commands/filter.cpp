#include "client/commands/filter.h"

#include "client/commands/arguments.h"
#include "client/commands/commands.h"
#include "client/commands/entries.h"

namespace spind::client {
namespace {

// An option that is named after a column.
struct Choices {
  const char* name;
  Strings valid;  // "none" stands for a null
};

const std::array<Choices, 3>& all_choices() {
  static const std::array<Choices, 3> all{{
      {"confidence", {"high", "medium", "low"}},
      {"status", {"ready", "needs_cleanup", "blocked", "monitor_only", "not_validated"}},
      {"decision", {"accepted", "declared", "rejected", "none"}},
  }};
  return all;
}

Strings wanted_of(const Choices& choices, const Options& options) {
  Strings wanted;
  for (const std::string& list : options.values(choices.name)) {
    for (const std::string& typed : split_columns(list)) {
      if (contains(choices.valid, wanted.emplace_back(as_keyword(typed)))) continue;
      fail_usage(subst(R"(--%s needs one or more of %s, not "%s")", choices.name,
                       join(choices.valid, ", "), typed));
    }
  }
  return wanted;
}

bool asks_for_rejected(const Options& options) {
  return contains(wanted_of(all_choices().back(), options), "rejected");
}

// Those that have a decision, and are not there yet.  What they lack is null.
void add_decided(Rows& rows, const Rows& more) {
  std::set<Cell> known{Cell()};
  for (const Row& row : rows.each()) known.insert(row["id"]);
  for (const Row& row : more.each()) {
    if (!row["decision"] || !known.insert(row["id"]).second) continue;
    Cells& cells = rows.cells.emplace_back();
    for (const Heading& heading : rows.headings) {
      const bool has_it =
          std::ranges::find(more.headings, heading.name, &Heading::name) != more.headings.end();
      cells.push_back(has_it ? row[heading.name] : Cell());
    }
  }
}

Id id_of(const Row& row) { return std::stoll(row.text("id")); }

}  // namespace

// A row names only the newest label that found its suggestion, so the label's keys must tell.
Rows suggestions_of(Service& service, const Label& label) {
  Rows suggestions = service.list(Service::View::kSuggestions);
  if (!label) return suggestions;
  const Rows keys = service.keys(label);
  std::set<Cell> ranked;
  for (const Row& key : keys.each()) {
    if (key["label"]) ranked.insert(key["id"]);
  }
  suggestions.keep_if([&](const Row& row) { return ranked.contains(row["id"]); });
  return suggestions;
}

Filter::Filter(Service& service, const Options& options, std::span<const std::string> ids)
    : service_(service),
      options_(options),
      has_options_(options.has("table") ||
                   std::ranges::any_of(all_choices(), [&](const Choices& each) {
                     return options.has(each.name);
                   })) {
  for (const std::string& list : ids) {
    for (const std::string& word : split_columns(list)) {
      if (word.empty() && !trimmed(list, ", ").empty()) continue;
      const bool takes_entry = word.ends_with('+');
      const Id id = id_in(word.substr(0, word.size() - (takes_entry ? 1 : 0)));
      if (takes_entry) with_entries_.insert(id);
      if (!contains(ids_, id)) ids_.push_back(id);
    }
  }
}

bool Filter::is_list() const {
  return !ids_.empty() && with_entries_.empty() && !has_options_ && !options_.has("label");
}

Rows Filter::suggestions() const {
  if (asks_for_rejected(options_)) {
    throw Failure{"what is rejected is no longer suggested", R"("spind list decisions" has it.)"};
  }
  return chosen_from(suggestions_of(service_, options_.text("label")));
}

// The list of suggestions has one parent for a column, and nothing that is settled.
Rows Filter::keys(Among among) const {
  const Label label = options_.text("label");
  Rows all = suggestions_of(service_, label);
  if (!with_entries_.empty()) return all;
  add_decided(all, service_.keys(label));
  if (among == Among::kDecisions || asks_for_rejected(options_)) {
    add_decided(all, service_.list(Service::View::kDecisions));
  }
  return all;
}

Rows Filter::chosen_from(const Rows& all) const {
  Rows rows = all;
  keep_named(rows);
  keep_tables(all, rows);
  for (const Choices& choices : all_choices()) {
    const Strings wanted = wanted_of(choices, options_);
    if (wanted.empty()) continue;
    rows.keep_if(
        [&](const Row& row) { return contains(wanted, row[choices.name].value_or("none")); });
  }
  return rows;
}

void Filter::keep_named(Rows& rows) const {
  if (ids_.empty()) return;
  std::set<Id> wanted(ids_.begin(), ids_.end());
  std::set<Id> missing = wanted;
  for (const Entry& entry : entries_of(rows)) {
    const bool is_whole = std::ranges::any_of(
        entry.members, [&](const Row& row) { return with_entries_.contains(id_of(row)); });
    for (const Row& row : entry.members) {
      missing.erase(id_of(row));
      if (is_whole) wanted.insert(id_of(row));
    }
  }
  if (!missing.empty()) {
    throw Failure{subst("suggestion %s is not among the open ones", *missing.begin()),
                  R"("spind suggest" lists them.)"};
  }
  rows.keep_if([&](const Row& row) { return wanted.contains(id_of(row)); });
}

// Without a schema, a name stands for that table of each schema.
void Filter::keep_tables(const Rows& all, Rows& rows) const {
  std::set<Strings> tables;
  const auto names_of = [](const Row& row) {
    return std::array{Strings{row.text("dep_table")},
                      Strings{row.text("dep_schema"), row.text("dep_table")}};
  };
  for (const std::string& typed : options_.values("table")) {
    const Strings& name = *tables.insert(split_name(typed)).first;
    // It may only lack suggestions, but a slip of the pen must not pass for that.
    if (std::ranges::none_of(all.each(),
                             [&](const Row& row) { return contains(names_of(row), name); })) {
      service_.table(typed);
    }
  }
  if (tables.empty()) return;
  rows.keep_if([&](const Row& row) {
    return std::ranges::any_of(names_of(row),
                               [&](const Strings& name) { return tables.contains(name); });
  });
}

std::vector<Id> Filter::ids(Among among) const {
  if (is_list()) return ids_;
  if (!is_given()) {
    fail_usage(subst(R"("%s" needs ids, or a filter such as --confidence=high)", options_.command));
  }
  const Rows rows = chosen_from(keys(among));
  if (rows.empty()) {
    require_results(service_);
    throw Failure{"no suggestion passes the filters", R"(Try them with "spind suggest".)"};
  }
  std::vector<Id> chosen;
  std::ranges::transform(rows.each(), std::back_inserter(chosen), id_of);
  return chosen;
}

}  // namespace spind::client
