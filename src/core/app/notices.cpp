#include "core/app/notices.h"

namespace spind::app {
namespace {

constexpr std::size_t kMostNamed = 5;

const char* where_listed(const Request& request) {
  return request.store ? "spind_skipped lists all that was left out." : "";
}

// Whoever leaves all as it is needs no advice on what costs no suggestion.
bool is_for_suggestions_alone(const Request& request) {
  const engine::Options& options = request.options;
  return request.store && options.for_suggestions && options.max_arity == engine::kAnyArity &&
         !options.include_empty && options.budgets.candidates == engine::Budgets{}.candidates &&
         options.budgets.unary_results == engine::Budgets{}.unary_results;
}

std::string list_skipped(const Server& server, std::span<const Skipped> all) {
  Strings lines = spell_each(all.first(std::min(all.size(), kMostNamed)), [&](const Skipped& each) {
    return subst("%s.%s%s: %s", server.quote(each.schema), server.quote(each.table),
                 each.column ? '.' + server.quote(*each.column) : "", each.reason);
  });
  if (all.size() > kMostNamed) lines.push_back(subst("and %s more", all.size() - kMostNamed));
  return join(lines, "\n");
}

void report_skipped(Database& database, const Request& request, std::span<const Skipped> skipped) {
  std::vector<Skipped> surprising;
  std::ranges::copy_if(skipped, std::back_inserter(surprising), &Skipped::is_surprising);
  if (surprising.empty()) return;
  const std::size_t tables =
      std::ranges::count_if(surprising, [](const Skipped& each) { return !each.column; });
  const std::size_t columns = surprising.size() - tables;
  database.notice({subst("skipped %s that could not be read",
                         join({tables > 0 ? counted(tables, "table", "tables") : "",
                               columns > 0 ? counted(columns, "column", "columns") : ""},
                              " and ")),
                   where_listed(request), list_skipped(database.server(), surprising)});
}

Message no_tables(const Request& request, const Omissions& omissions) {
  const std::string text = "there are no tables to search";
  if (!omissions.skipped.empty()) {
    return {text, where_listed(request), "Every table was excluded or skipped."};
  }
  if (request.schemas.empty()) {
    return {text, "", subst(R"(The "%s" array is empty.)", request.tables ? "tables" : "schemas")};
  }
  return {
      text + (request.schemas.size() == 1 ? subst(R"( in schema "%s")", request.schema_names.at(0))
                                          : " in these schemas"),
      "Views, foreign tables, temporary tables and single partitions are read only when named "
      "in \"tables\"."};
}

}  // namespace

void report_omissions(Database& database, const Request& request, const Omissions& omissions,
                      bool has_tables) {
  for (const std::string& pattern : omissions.unused_patterns) {
    database.notice({subst(R"(exclude pattern "%s" matches nothing)", pattern),
                     "Patterns are matched with LIKE against 'table' and 'table.column', without "
                     "the schema. Letter case matters, and % stands for any text."});
  }
  const std::span<const Skipped> all = omissions.skipped;
  report_skipped(database, request, all.first(all.size() - omissions.nested_cuts));
  if (!has_tables) database.notice(no_tables(request, omissions));
  if (omissions.nested_cuts == 0) return;
  database.notice({subst("left out values in %s inside array or JSON columns",
                         counted(omissions.nested_cuts, "place", "places")),
                   where_listed(request),
                   list_skipped(database.server(), all.last(omissions.nested_cuts))});
}

bool report_search(Database& database, const Request& request, const engine::Report& report) {
  const bool is_narrowed = report.kept_likeliest || report.cut_empty_columns || report.narrowed_at;
  const bool advises = !is_for_suggestions_alone(request);
  if (advises && (report.kept_likeliest || report.cut_empty_columns)) {
    database.notice({subst("kept only each %scolumn's likeliest parents among keys",
                           report.kept_likeliest ? "" : "empty "),
                     "Raise the budget, or use search => 'all', to list them all.",
                     R"(There are more unary dependencies than "spind.result_budget" allows.)"});
  }
  if (const unsigned arity = report.narrowed_at.value_or(0); advises && arity > 0) {
    database.notice(
        {subst("from arity %s on, searched only for dependencies into keys", arity),
         R"(Raise "spind.search_budget", or use search => 'all', to search further.)",
         subst("Searching all combinations of %s columns would exceed the budget.", arity)});
  }
  if (const unsigned arity = report.stopped_at.value_or(0); arity > 0) {
    database.notice(
        {subst("stopped before arity %s, which has too many candidates even into keys", arity),
         R"(Raise "spind.search_budget", or use search => 'keys', to search further.)"});
  }
  if (report.tables_with_unknown_keys > 0) {
    database.notice({subst("did not try every composite key of %s with no declared key",
                           counted(report.tables_with_unknown_keys, "table", "tables")),
                     R"(Declare the keys, or raise "spind.search_budget".)"});
  }
  return is_narrowed && !advises;
}

void report_outcome(Database& database, const Request& request, const Omissions& omissions,
                    const Totals& totals) {
  if (totals.tables == 0 && omissions.unopened_columns == 0) return;
  Message closing{"found " + counted(totals.results, "dependency", "dependencies")};
  if (totals.missing_keys) {
    closing.text += " and " + counted(*totals.missing_keys, "likely missing foreign key",
                                      "likely missing foreign keys");
  }
  closing.text += " in " + counted(totals.tables, "table", "tables");
  if (request.store) {
    closing.text +=
        totals.missing_keys > 0U ? "; see spind_fk_suggestions and spind_inds" : "; see spind_inds";
  }
  if (request.store && totals.stored < totals.results) {
    closing.detail = subst("spind_inds keeps the first %s.", totals.stored);
    if (!is_for_suggestions_alone(request))
      closing.detail += " With search => 'all' it keeps every one.";
  }
  if (totals.is_narrowed) {
    closing.detail =
        join({closing.detail, "The search left out dependencies that cannot be suggestions."}, " ");
  }
  if (omissions.unopened_columns > 0) {
    closing.hint =
        subst("Pass nested => true to search inside %s.",
              counted(omissions.unopened_columns, "array or JSON column", "array or JSON columns"));
  }
  database.notice(closing);
  if (totals.broken_keys == 0) return;
  database.notice(
      {subst("%s broken", counted(totals.broken_keys, "reference is", "references are")),
       request.store ? "They come first in spind_fk_suggestions." : "",
       "Many rows have no parent, or some break a constraint that is marked valid."});
}

Error too_many_candidates(const engine::TooManyCandidates::Facts& facts,
                          const engine::Budgets& budgets) {
  const std::string count = subst("%s%s", facts.count_is_complete ? "" : "more than ", facts.count);
  std::string text = subst("search has %s candidates at level %s", count, facts.arity);
  std::string remedy = subst("Pass max_arity => %s or search => 'auto'", facts.arity - 1);
  if (facts.for_keys) {
    text = subst("tables with no declared key have %s combinations that might be keys", count);
    remedy = "Declare their keys, pass search => 'auto'";
  } else if (facts.arity == 1) {
    text = subst("search has %s results at level 1", count);
    remedy = "Pass search => 'auto'";
  }
  return {sqlstate::kConfigurationLimit,
          {text, remedy + ", exclude columns, or raise the limit.",
           subst(R"("spind.candidate_limit" allows %s%s.)", budgets.candidate_limit,
                 facts.for_keys ? "" : " for all levels together")}};
}

}  // namespace spind::app
