// The commands that build and use the search index.

#include "client/commands/arguments.h"
#include "client/commands/commands.h"
#include "client/commands/listing.h"
#include "client/formats/numbers.h"
#include "client/formats/script.h"

namespace spind::client {
namespace {

constexpr std::int32_t kResultsByDefault = 10;

// The server's limit is on the parsed form, which has no white space.
constexpr Input kExampleFile = {
    "an example", std::size_t{8} << 20,
    "An example on the command line starts with { or [. For a table, use --table."};

std::string example_from(const std::string& argument) {
  const bool is_json = trimmed(argument).find_first_of("{[") == 0;
  return is_json ? argument : text_in(argument, kExampleFile);
}

std::string describe_query(const Row& query, Speller& names) {
  const Strings schemas = query.list("schemas");
  Strings tables = query.list("tables");
  for (std::size_t i = 0; i < tables.size(); ++i) {
    tables[i] = names.quoted(schemas.at(i)) + '.' + names.quoted(tables[i]);
  }
  const std::string unmatched = join(query.list("unmatched"), ", ");
  const std::optional<std::string> reproduced = truncated(query["reproduced"], 2);
  return subst("%s. score %s, %s: %s%s", query.text("rank"),
               rounded(query["score"], 2).value_or(""),
               reproduced ? "reproduced " + *reproduced : "not tried", join(tables, ", "),
               unmatched.empty() ? "" : "; no column for " + unmatched);
}

}  // namespace

int index_schemas(Service& service, const Options& options) {
  SearchIndex& index = service.search_index();
  Strings schemas = options.schemas();
  if (schemas.empty() && service.current_schema().empty()) {
    fail_usage("no schema was named, and none on the search path exists");
  }
  if (schemas.empty()) schemas.push_back(service.current_schema());
  return print(options, render(options, index.refresh(schemas, options.has("force")),
                               {{"read", "tables_read"},
                                {"unchanged", "tables_unchanged"},
                                {"forgotten", "tables_forgotten"},
                                {"rows", "rows_read"},
                                "schema"}));
}

int joinable(Service& service, const Options& options) {
  SearchIndex& index = service.search_index();
  const Rows places = index.joinable(side_at(service, options, 0),
                                     options.count("top").value_or(kResultsByDefault));
  Speller names(service, places);
  const auto quoted = [&](const std::string& name) { return names.quoted(name); };
  const auto columns = [&](const Row& place) {
    return subst("%s.%s (%s)", quoted(place.text("ref_schema")), quoted(place.text("ref_table")),
                 join(spell_each(place.list("ref_columns"), quoted), ", "));
  };
  const auto containment = [](const Row& place) { return truncated(place["containment"], 2); };
  return print(
      options,
      render(options, places,
             {"rank",
              {"containment", Holds::kNumber, containment},
              "basis",
              "direction",
              {"columns", Holds::kText, columns}},
             "No indexed column is a likely join. After a discovery, \"spind explain\" says why."));
}

int search(Service& service, const Options& options) {
  SearchIndex& index = service.search_index();
  if (options.values("table").size() + options.arguments.size() != 1) {
    fail_usage("\"search\" needs one example: JSON, a file, - for standard input, or --table");
  }
  const std::int32_t most = options.count("top").value_or(kResultsByDefault);
  const Rows found = options.has("table")
                         ? index.search_table(service.table(options.value("table")), most)
                         : index.search(example_from(options.arguments[0]), most);
  if (options.format() != "text") return print(options, as_data(options, found));

  Speller names(service, found);
  std::vector<Commented> queries;
  for (const Row& query : found.each()) {
    queries.push_back({describe_query(query, names), query.text("sql")});
  }
  return print(options, for_psql(as_script(queries, "No indexed table is like the example."),
                                 service.connection().server_encoding()));
}

}  // namespace spind::client
