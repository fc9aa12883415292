// The commands that build and use the search index.

#include <cerrno>
#include <cstring>

#include "client/commands.h"
#include "client/listing.h"
#include "client/output.h"

namespace spind::client {
namespace {

// The server's limit is on the parsed form, which has no white space.
constexpr size_t kMostExampleFileBytes = size_t{8} << 20;

std::string example_in_file(const std::string& path) {
  const bool is_input = path == "-";
  const std::string name = is_input ? "standard input" : "file \"" + path + '"';
  const File opened(is_input ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  FILE* file = is_input ? stdin : opened.get();
  std::string text = file != nullptr ? read_rest(file, kMostExampleFileBytes) : "";
  if (file == nullptr || std::ferror(file) != 0) {
    throw Failure{"could not read " + name + ": " + std::strerror(errno),
                  "An example on the command line starts with { or [. For a table, use --table."};
  }
  if (text.size() > kMostExampleFileBytes) {
    throw Failure{name + " is too large for an example", "Search with a part of it."};
  }
  if (text.find('\0') != text.npos) {
    throw Failure{name + " holds a zero byte", "Save the example as JSON in UTF-8."};
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (trimmed(text).empty()) throw Failure{name + " is empty"};
  return text;
}

std::string example_from(const std::string& argument) {
  const bool is_json = trimmed(argument).find_first_of("{[") == 0;
  return is_json ? argument : example_in_file(argument);
}

}  // namespace

int index_schemas(Database& database, const Options& options) {
  Strings schemas = options.schemas();
  if (schemas.empty() && database.current_schema().empty()) {
    fail_usage("no schema was named, and none on the search path exists");
  }
  if (schemas.empty()) schemas.push_back(database.current_schema());
  database.execute("SET default_transaction_isolation = 'read committed'");
  return print(
      database, options,
      {"SELECT * FROM unnest($1::text[]) AS schema, @extschema@.spind_index(schema, $2::bool)",
       {array_literal(schemas), options.value("force", "false")},
       "tables_read AS read, tables_unchanged AS unchanged,"
       "tables_forgotten AS forgotten, rows_read AS rows, schema"});
}

int joinable(Database& database, const Options& options) {
  const std::string table = database.table_oid(options.arguments[0]);
  const std::string columns = array_literal(split_columns(options.arguments[1]));
  return print(database, options,
               {"SELECT * FROM @extschema@.spind_joinable($1::regclass, $2::text[], $3::int)",
                {table, columns, options.value("top", "10")},
                "rank, trunc(containment::numeric, 2) AS containment, basis, direction,"
                "format('%I.%I (%s)', ref_schema, ref_table, array_to_string("
                "       ARRAY(SELECT quote_ident(unnest(ref_columns))), ', ')) AS columns",
                "No indexed column holds any of these values."});
}

int search(Database& database, const Options& options) {
  const bool is_table = options.has("table");
  if (options.values("table").size() + options.arguments.size() != 1) {
    fail_usage("\"search\" needs one example: JSON, a file, - for standard input, or --table");
  }
  const std::string example =
      is_table ? database.table_oid(options.value("table")) : example_from(options.arguments[0]);
  const std::string call = is_table ? "@extschema@.spind_search_table($1::regclass, $2::int)"
                                    : "@extschema@.spind_search($1::jsonb, $2::int)";
  const Parameters parameters = {example, options.value("top", "10")};
  if (options.format() != "text") {
    return print(database, options, {"SELECT * FROM " + call, parameters});
  }

  const Result found = database.query(R"(
      SELECT concat(rank, '. score ', round(score::numeric, 2), ': ',
                    (SELECT string_agg(format('%I.%I', s, t), ', ')
                     FROM unnest(schemas, tables) AS listed (s, t)),
                    '; no column for ' || nullif(array_to_string(unmatched, ', '), '')), sql
      FROM )" + call,
                                      parameters);
  return print(options, as_script(found, "No indexed table is like the example."));
}

}  // namespace spind::client
