#include "core/app/arguments.h"

#include <cmath>

#include "core/app/catalog/loader.h"
#include "core/app/catalog/schemas.h"
#include "core/model/json.h"

namespace spind::app {
namespace {

constexpr std::size_t kLongestLabel = 256;

// This also names a table that is newer than the transaction's snapshot.
constexpr const char* kTableNames = R"(
    SELECT id, CASE WHEN has_table_privilege(id, 'SELECT') IS NOT NULL
                    THEN (pg_identify_object('pg_class'::regclass, id, 0)).identity END
    FROM unnest($1::oid[]) id)";

Error invalid(Message message) { return {sqlstate::kInvalidParameter, std::move(message)}; }

// The choices are in the order of the enum's values.
template <typename Enum>
Enum choice(const char* argument, const std::string& typed, const Strings& choices,
            JsonObject& json) {
  const auto chosen = std::ranges::find(choices, lower_case(trimmed(typed)));
  if (chosen == choices.end()) {
    throw invalid({subst(R"(invalid value for %s: "%s")", argument, typed),
                   subst(R"(Valid values are "%s".)", join(choices, R"(", ")"))});
  }
  json.add(argument, *chosen);
  return static_cast<Enum>(chosen - choices.begin());
}

double checked_threshold(double threshold) {
  if (threshold > 0 && threshold <= 1) return threshold;
  const std::string printed =
      std::isnan(threshold) ? "NaN" : replaced(as_json(threshold), "inf", "Infinity");
  throw invalid({"threshold must be greater than 0 and at most 1, not " + printed,
                 threshold >= 2 && threshold <= 100
                     ? subst("The threshold is a fraction: for %s%%, write %s.", printed,
                             as_json(std::round(threshold * 1e4) / 1e6))
                     : "The threshold is the share of rows that must match, such as 0.9."});
}

unsigned checked_arity(std::optional<std::int32_t> arity) {
  if (!arity) return engine::kAnyArity;
  if (*arity >= 1) return static_cast<unsigned>(*arity);
  throw invalid(
      {subst("max_arity must be at least 1, not %s", *arity), "Pass NULL to search all arities."});
}

// LIKE itself would object only if some name matched the pattern up to its end.
void check_pattern(const std::string& pattern) {
  const std::size_t backslashes = pattern.size() - (pattern.find_last_not_of('\\') + 1);
  if (backslashes % 2 == 0) return;
  throw Error("22025", {subst(R"(exclude pattern "%s" ends with an escape character)", pattern),
                        "To match a backslash, write two."});
}

// Returns the names of what is to be read.
Strings set_scope(Database& database, const Arguments& arguments, Request& request) {
  std::set<std::string> names;
  if (arguments.tables) {
    const Oids tables(arguments.tables->begin(), arguments.tables->end());
    request.tables.emplace(tables.begin(), tables.end());
    database.query(kTableNames, {array_of(tables)}, [&](Row row) {
      const auto id = row.take<Oid>();
      if (!names.insert(row.take<std::string>()).first->empty()) return;
      throw Error(sqlstate::kUndefinedTable,
                  {subst("relation with OID %s does not exist", id),
                   "It may have been dropped since its name was resolved."});
    });
  } else {
    names.insert(arguments.schemas.begin(), arguments.schemas.end());
    // The label and the options keep a pattern, so that runs stay comparable as tenants come and
    // go.
    request.schema_names = expand_patterns(database, {names.begin(), names.end()});
    request.schemas = find_schemas(database, request.schema_names);
    std::ranges::sort(request.schemas);
  }
  return {names.begin(), names.end()};
}

std::string default_label(Database& database, const Strings& names) {
  if (names.empty()) return "{}";
  std::string label = join(names, ",");
  if (label.size() <= kLongestLabel) return label;
  // A hash keeps long lists that start alike from replacing each other's results.
  std::int64_t hash = 0;
  database.query(R"(SELECT hashtextextended($1 COLLATE "C", 0))", {label},
                 [&](Row row) { row.fill(hash); });
  std::size_t kept = 0;
  for (std::size_t end = 0; end <= kLongestLabel / 2;
       end += database.server().character_bytes(&label[end])) {
    kept = end;
  }
  return subst("%s... %s", label.substr(0, kept), static_cast<std::uint64_t>(hash));
}

const std::string& checked_label(const std::string& label) {
  if (!trimmed(label).empty() && label.size() <= kLongestLabel) return label;
  throw invalid({subst("label must not be blank or longer than %s bytes", kLongestLabel),
                 "Pass NULL to label the results with the schemas' names."});
}

}  // namespace

Request request_for(Database& database, const Arguments& arguments,
                    const engine::Budgets& budgets) {
  Request request;
  engine::Options& options = request.options;
  engine::Counting& counting = options.counting;
  JsonObject json;

  json.add("threshold", counting.threshold = checked_threshold(arguments.threshold));
  options.max_arity = checked_arity(arguments.max_arity);
  json.add("max_arity", arguments.max_arity);
  options.search =
      choice<engine::Search>("search", arguments.search, {"auto", "all", "keys"}, json);
  counting.nulls = choice<engine::Nulls>("nulls", arguments.nulls,
                                         {"ignore", "subset", "constant", "unique"}, json);
  counting.duplicates =
      choice<engine::Duplicates>("duplicates", arguments.duplicates, {"aware", "unaware"}, json);
  request.compare = choice<Compare>("compare", arguments.compare, {"value", "text"}, json);
  json.add("include_empty", options.include_empty = arguments.include_empty);
  json.add("nested", request.nested = arguments.nested);
  request.store = arguments.store;

  std::ranges::for_each(arguments.exclude, check_pattern);
  json.add("exclude", request.exclude = arguments.exclude);
  const Strings names = set_scope(database, arguments, request);
  json.add(request.tables ? "tables" : "schemas", names);
  request.label =
      arguments.label ? checked_label(*arguments.label) : default_label(database, names);

  options.for_suggestions = counting.nulls == engine::Nulls::kIgnore &&
                            counting.duplicates == engine::Duplicates::kAware &&
                            request.compare == Compare::kValue;
  options.budgets = budgets;
  request.as_json = json.text();
  return request;
}

}  // namespace spind::app
