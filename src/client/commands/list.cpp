// The commands that list what runs, checks and decisions have stored.

#include <algorithm>

#include "client/commands/commands.h"
#include "client/commands/listing.h"
#include "client/formats/respelling.h"

namespace spind::client {
namespace {

using View = Service::View;
using Columns = std::vector<Shown>;

Columns dependency_columns(Speller& names) {
  Columns columns = names.dependencies();
  columns.insert(columns.begin(), "label");
  return columns;
}

Cell respelled_reason(const Row& row) { return respelled(row.text("reason")); }

Columns skipped_columns(Speller& names) {
  const auto spell = [&names](const Row& row) {
    Strings parts;
    for (const char* part : {"schema_name", "table_name", "column_name"}) {
      if (row[part]) parts.push_back(names.quoted(row.text(part)));
    }
    return join(parts, ".");
  };
  return {"label", {"skipped", Holds::kText, spell}, {"reason", Holds::kText, respelled_reason}};
}

Columns unresolved_columns(Speller& names) {
  return {"label",
          {"columns", Holds::kText, [&names](const Row& row) { return names.side(row, "dep"); }},
          {"reason", Holds::kText, respelled_reason}};
}

Columns decision_columns(Speller& names) {
  return {"id", "decision", {"by", "decided_by"}, {"at", "decided_at"}, names.relationships(true)};
}

Columns run_columns(Speller& /*names*/) {
  const auto is_current = [](const Row& row) { return row["is_current"] == "t" ? "yes" : "no"; };
  return {{"run", "run_id"},
          {"finished", "finished_at"},
          {"tables", "tables_read"},
          {"rows", "rows_read"},
          {"current", Holds::kText, is_current},
          "role",
          "label"};
}

Columns history_columns(Speller& names) {
  return {{"run", "run_id"}, {"at", "counted_at"},     "id", {"orphans", "orphan_rows"},
          "change",          names.relationships(true)};
}

struct Topic {
  const char* name;
  View view;
  Strings order;  // empty if the view has its own
  Columns (*columns)(Speller&);
  const char* when_empty;
};

const Topic& topic_named(const char* typed) {
  static const Topic topics[] = {
      {"dependencies",
       View::kDependencies,
       {"label", "run_id", "-fk_score", "arity", "dep_schema", "dep_table", "dep_columns",
        "ref_schema", "ref_table", "ref_columns"},
       dependency_columns,
       "No dependencies."},
      {"skipped",
       View::kSkipped,
       {"label", "run_id", "schema_name", "table_name", "column_name"},
       skipped_columns,
       "Nothing was left out."},
      {"unresolved", View::kUnresolved, {}, unresolved_columns, "No unresolved columns."},
      {"decisions", View::kDecisions, {}, decision_columns, "No decisions."},
      {"runs", View::kRuns, {"run_id"}, run_columns, "No runs."},
      {"history", View::kHistory, {"run_id", "id"}, history_columns, "No history."},
  };
  for (const Topic& topic : topics) {
    if (typed != nullptr && as_keyword(typed) == topic.name) return topic;
  }
  fail_usage(subst(R"("list" needs one of %s%s)",
                   join(spell_each(topics, std::mem_fn(&Topic::name)), ", "),
                   typed != nullptr ? subst(R"(, not "%s")", typed) : ""));
}

// No rows are good news only if there was a run to find some.
Rows stored_rows(Service& service, const Options& options, View view) {
  Rows rows = labelled(service.list(view), options);
  if (!rows.empty() || view == View::kDecisions) return rows;
  require_results(service);
  if (options.has("label")) service.keys(options.text("label"));
  return rows;
}

}  // namespace

// A role sees no runs of other roles, but may see what they found.
void require_results(Service& service) {
  for (const View view : {View::kRuns, View::kSuggestions, View::kHistory, View::kDependencies}) {
    if (!service.list(view).empty()) return;
  }
  throw Failure{"there are no stored results that you may read", "Run \"spind discover\" first."};
}

Rows labelled(Rows rows, const Options& options) {
  if (const Label label = options.text("label")) {
    rows.keep_if([&](const Row& row) { return row["label"] == label; });
  }
  return rows;
}

int list(Service& service, const Options& options) {
  const Topic& topic = topic_named(options.argument(0));
  if (topic.view == View::kDecisions && options.has("label")) {
    throw Failure{"decisions have no label",
                  "\"spind export decisions --label LABEL\" prints those on a label's tables."};
  }
  Rows rows = stored_rows(service, options, topic.view);
  rows.sort_by(topic.order);
  Speller names(service, rows);
  return print(options, render(options, rows, topic.columns(names), topic.when_empty));
}

int changes(Service& service, const Options& options) {
  const Rows rows = stored_rows(service, options, View::kChanges);
  Speller names(service, rows);
  return print(options, render(options, rows,
                               {"label",
                                "id",
                                "change",
                                {"before", "orphans_before"},
                                {"orphans", "orphans_now"},
                                names.relationships(true)},
                               "No changes."));
}

}  // namespace spind::client
