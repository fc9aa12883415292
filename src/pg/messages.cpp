#include "pg/messages.h"

#include "pg/datums.h"

extern "C" {
#include "utils/lsyscache.h"
}

namespace spind::pg {
namespace {

constexpr std::size_t kMostNamed = 5;

std::string describe(std::span<const Skipped> all) {
  std::string detail;
  for (const Skipped& skipped : all.first(std::min(all.size(), kMostNamed))) {
    detail += (detail.empty() ? "" : "\n") + quoted(skipped.schema, skipped.table) +
              (skipped.column ? '.' + quoted(*skipped.column) : "") + ": " + skipped.reason;
  }
  if (all.size() > kMostNamed)
    detail += "\nand " + std::to_string(all.size() - kMostNamed) + " more";
  return detail;
}

void report_skipped(const Request& request, const Inventory& inventory) {
  std::uint64_t tables = 0;
  std::uint64_t columns = 0;
  std::vector<Skipped> surprising;
  for (const Skipped& skipped : inventory.skipped) {
    if (!skipped.is_surprising) continue;
    ++(skipped.column ? columns : tables);
    surprising.push_back(skipped);
  }
  if (surprising.empty()) return;
  const std::string detail = describe(surprising);
  std::string what = tables > 0 ? counted(tables, "table", "tables") : "";
  if (columns > 0) what += (what.empty() ? "" : " and ") + counted(columns, "column", "columns");
  SPIND_NOTICE(errmsg("skipped %s that could not be read", what.c_str()),
               errdetail_internal("%s", detail.c_str()),
               request.store ? errhint("spind_skipped lists all that was left out.") : 0);
}

void report_no_tables(const Request& request, const Inventory& inventory) {
  if (!inventory.skipped.empty()) {
    SPIND_NOTICE(errmsg("there are no tables to search"),
                 errdetail("Every table was excluded or skipped."),
                 request.store ? errhint("spind_skipped lists all that was left out.") : 0);
  } else if (request.schemas.empty()) {
    SPIND_NOTICE(errmsg("there are no tables to search"),
                 errdetail("The \"%s\" array is empty.", request.tables ? "tables" : "schemas"));
  } else {
    const char* first = guarded([&] { return get_namespace_name(request.schemas.front()); });
    SPIND_NOTICE(request.schemas.size() == 1 && first != nullptr
                     ? errmsg("there are no tables to search in schema \"%s\"", first)
                     : errmsg("there are no tables to search in these schemas"),
                 errhint("Views, foreign tables, temporary tables and single partitions are read "
                         "only when named in \"tables\"."));
  }
}

}  // namespace

std::string counted(std::uint64_t count, const char* one, const char* many) {
  return std::to_string(count) + ' ' + (count == 1 ? one : many);
}

void report_inventory(const Request& request, const Inventory& inventory) {
  for (const std::string& pattern : inventory.unused_patterns) {
    SPIND_NOTICE(errmsg("exclude pattern \"%s\" matches nothing", pattern.c_str()),
                 errhint("Patterns are matched with LIKE against 'table' and 'table.column', "
                         "without the schema. Letter case matters, and %% stands for any text."));
  }
  report_skipped(request, inventory);
  if (inventory.tables.empty()) report_no_tables(request, inventory);
}

void report_cuts(const Request& request, const Inventory& inventory) {
  if (inventory.nested_cuts == 0) return;
  const std::string places = counted(inventory.nested_cuts, "place", "places");
  const std::string detail = describe(std::span(inventory.skipped).last(inventory.nested_cuts));
  SPIND_NOTICE(errmsg("left out values in %s inside JSON columns", places.c_str()),
               errdetail_internal("%s", detail.c_str()),
               request.store ? errhint("spind_skipped lists all that was left out.") : 0);
}

void report_search(const engine::Report& report) {
  if (report.kept_likeliest) {
    SPIND_NOTICE(
        errmsg("kept only each column's likeliest parents among keys"),
        errdetail("There are more unary dependencies than \"spind.result_budget\" allows."),
        errhint("Raise the budget, or use search => 'all', to list them all."));
  }
  if (const unsigned arity = report.narrowed_at.value_or(0); arity > 0) {
    SPIND_NOTICE(
        errmsg("from arity %u on, searched only for dependencies into keys", arity),
        errdetail("Searching all combinations of %u columns would exceed the budget.", arity),
        errhint("Raise \"spind.search_budget\", or use search => 'all', to search further."));
  }
  if (const unsigned arity = report.stopped_at.value_or(0); arity > 0) {
    SPIND_NOTICE(
        errmsg("stopped before arity %u, which has too many candidates even into keys", arity),
        errhint("Raise \"spind.search_budget\", or use search => 'keys', to search further."));
  }
  if (report.tables_with_unknown_keys > 0) {
    const std::string tables = counted(report.tables_with_unknown_keys, "table", "tables");
    SPIND_NOTICE(
        errmsg("did not try every composite key of %s with no declared key", tables.c_str()),
        errhint("Declare the keys, or raise \"spind.search_budget\"."));
  }
}

void report_outcome(const Request& request, const Inventory& inventory,
                    const engine::Discovery& discovery, std::optional<std::uint64_t> likely_keys) {
  if (discovery.schema().tables.empty() && inventory.unopened_columns == 0) return;
  std::uint64_t results = 0;
  for (unsigned arity = 1; arity <= discovery.results().arity(); ++arity) {
    results += discovery.results().size(arity);
  }
  std::string message = "found " + counted(results, "dependency", "dependencies");
  if (likely_keys) {
    message += " and " +
               counted(*likely_keys, "likely missing foreign key", "likely missing foreign keys");
  }
  message += " in " + counted(discovery.schema().tables.size(), "table", "tables");
  if (request.store) {
    message += likely_keys.value_or(0) > 0 ? "; see spind_fk_suggestions and spind_inds"
                                           : "; see spind_inds";
  }
  const std::string unopened =
      counted(inventory.unopened_columns, "array or JSON column", "array or JSON columns");
  SPIND_NOTICE(errmsg_internal("%s", message.c_str()),
               inventory.unopened_columns > 0
                   ? errhint("Pass nested => true to search inside %s.", unopened.c_str())
                   : 0);
}

void fail_for_size(const engine::TooManyCandidates::Facts& facts, const engine::Budgets& budgets) {
  const std::string count =
      (facts.count_is_complete ? "" : "more than ") + std::to_string(facts.count);
  const std::string limit = std::to_string(budgets.candidate_limit);
  std::string message =
      "search has " + count + " candidates at level " + std::to_string(facts.arity);
  const char* counted_with = " for all levels together";
  std::string remedy =
      "Pass max_arity => " + std::to_string(facts.arity - 1) + " or search => 'auto'";
  if (facts.for_keys) {
    message = "tables with no declared key have " + count + " combinations that might be keys";
    counted_with = "";
    remedy = "Declare their keys, pass search => 'auto'";
  } else if (facts.arity == 1) {
    message = "search has " + count + " results at level 1";
    remedy = "Pass search => 'auto'";
  }
  SPIND_ERROR(errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED), errmsg_internal("%s", message.c_str()),
              errdetail("\"spind.candidate_limit\" allows %s%s.", limit.c_str(), counted_with),
              errhint("%s, exclude columns, or raise the limit.", remedy.c_str()));
}

}  // namespace spind::pg
