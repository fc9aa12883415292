#include "cli/commands.h"

#include "cli/output.h"
#include "cli/progress.h"

namespace spind::cli {

namespace {

struct Listing {
  std::string query;
  // A person reads fewer columns than a script gets.
  std::string text_columns = "*";
  const char* when_empty = "";
  // What a row means for the exit status; the highest counts.
  std::string status = "0";
};

struct Rendered {
  std::string text;
  int status = kSuccess;
};

std::string side(const std::string& prefix) {
  return "format('%I.%I (%s)', " + prefix + "_schema, " + prefix + "_table, array_to_string(" +
         "ARRAY(SELECT quote_ident(c) FROM unnest(" + prefix + "_columns) c), ', '))";
}

std::string both_sides(const std::string& condition) {
  return side("dep") + " || coalesce(' WHERE ' || " + condition + ", '') AS dependent, " +
         side("ref") + " AS referenced";
}

// $1 is a label, or NULL for all.
Listing suggestions() {
  return {
      "SELECT (suggestion).* FROM unnest(@extschema@.spind_links($1, NULL)) "
      "WHERE (suggestion).id IS NOT NULL ORDER BY score DESC, id",
      "id, " + both_sides("condition") + ", confidence, orphan_rows AS orphans, " +
          "placeholder_rows AS placeholders, status",
      "No suggestions."};
}

Result query_with_progress(Database& database, const Options& options, const std::string& sql,
                           const Parameters& parameters) {
  ProgressBar bar(database);
  const bool shows_bar =
      options.command == "discover" && !options.has("quiet") && ProgressBar::can_be_shown();
  return database.query(sql, parameters, shows_bar ? &bar : nullptr);
}

// Runs the query once, and renders it in the format that was asked for.
Rendered render(Database& database, const Options& options, const Listing& listing,
                const Parameters& parameters) {
  const std::string format = options.format();
  const std::string columns =
      format == "json"
          ? "coalesce(json_agg(listed.*), '[]'), coalesce(max(" + listing.status + "), 0)"
          : (format == "csv" ? "*" : listing.text_columns) + ", " + listing.status;
  const std::string sql = "SELECT " + columns + " FROM (" + listing.query + ") AS listed";
  const Result result = query_with_progress(database, options, sql, parameters);

  const int shown = result.columns() - 1;
  int status = kSuccess;
  for (int row = 0; row < result.rows(); ++row) {
    status = std::max(status, std::stoi(result.text(row, shown)));
  }
  if (format == "json") return {result.value() + '\n', status};
  if (format == "csv") return {as_csv(result, shown), status};
  if (result.rows() == 0) return {std::string(listing.when_empty) + '\n'};
  return {as_table(result, shown), status};
}

int print(const Options& options, const Rendered& rendered) {
  write_output(options.value("output"), rendered.text);
  return rendered.status;
}

// The call of spind_discover with just the arguments that were given, so its defaults hold.
class DiscoverCall {
 public:
  DiscoverCall(Database& database, const Options& options) {
    Strings schemas = options.values("schema");
    schemas.insert(schemas.end(), options.arguments.begin(), options.arguments.end());
    Strings tables = options.values("table");
    for (std::string& table : tables) table = database.table_oid(table);

    if (schemas.size() > 1) {
      add("schemas", array_literal(schemas), "::text[]");
    } else if (!schemas.empty() || !database.current_schema().empty()) {
      add("schema", schemas.empty() ? database.current_schema() : schemas[0], "::text");
    } else if (tables.empty()) {
      throw Failure{"no schema on the search path exists", "Name one: spind discover SCHEMA"};
    } else {
      add("schema", "pg_catalog", "::text");  // picks one of the two forms; the tables replace it
    }
    for (std::string name :
         {"threshold", "max-arity", "search", "nulls", "duplicates", "compare", "label"}) {
      const char* value = options.value(name);
      replace_all(name, "-", "_");
      if (value != nullptr) add(name, value);
    }
    if (!tables.empty()) add("tables", array_literal(tables));
    if (options.has("exclude")) add("exclude", array_literal(options.values("exclude")));
    if (options.has("include-empty")) add("include_empty", "true");
    if (options.has("nested")) add("nested", "true");
    if (options.has("no-store")) add("store", "false");
  }

  [[nodiscard]] std::string sql() const { return "@extschema@.spind_discover(" + list_ + ')'; }

  [[nodiscard]] Parameters parameters() const {
    Parameters all;
    all.reserve(values_.size());
    for (const std::string& value : values_) all.push_back(value.c_str());
    return all;
  }

 private:
  void add(const std::string& name, const std::string& value, const char* cast = "") {
    values_.push_back(value);
    list_ += (list_.empty() ? "" : ", ") + name + " => $" + std::to_string(values_.size()) + cast;
  }

  std::string list_;
  Strings values_;
};

int decide(Database& database, const Options& options, const std::string& decision) {
  database.query("BEGIN");
  for (const std::string& id : options.arguments) {
    database.query("SELECT @extschema@.spind_" + decision + "($1, $2)",
                   {id.c_str(), options.value("note")});
  }
  database.query("COMMIT");
  if (options.has("quiet")) return kSuccess;
  std::string text;
  for (const std::string& id : options.arguments) {
    text.append("Suggestion ").append(id).append(" is ").append(decision).append("ed.\n");
  }
  return print(options, {text});
}

}  // namespace

void require_results(Database& database) {
  const Result any = database.query(
      "SELECT EXISTS (TABLE @extschema@.spind_runs) OR EXISTS (TABLE @extschema@.spind_evidence)");
  if (any.value() != "t") {
    throw Failure{"there are no stored results that you may read", "Run \"spind discover\" first."};
  }
}

int discover(Database& database, const Options& options) {
  const DiscoverCall call(database, options);
  // Only a stored run has suggestions.
  if (options.has("no-store") || database.query("SHOW transaction_read_only").value() == "on") {
    const Listing dependencies = {"SELECT * FROM " + call.sql(),
                                  both_sides("NULL") +
                                      ", trunc(coverage::numeric, 4) AS coverage, violations, " +
                                      "round(fk_score::numeric, 2) AS fk_score",
                                  "No dependencies."};
    return print(options, render(database, options, dependencies, call.parameters()));
  }

  database.query("BEGIN");
  query_with_progress(database, options, "SELECT count(*) FROM " + call.sql(), call.parameters());
  const Result run = database.query(R"(
      SELECT label, format('Read %s rows of %s tables in %s s; results are under the label "%s".',
                           rows_read, tables_read,
                           round(extract(epoch FROM finished_at - started_at), 1), label)
      FROM @extschema@.spind_runs WHERE is_current
      ORDER BY xmin = pg_current_xact_id()::xid DESC, run_id DESC LIMIT 1)");
  database.query("COMMIT");

  if (run.rows() == 0) throw Failure{"the run stored nothing that you may read"};
  Rendered listed = render(database, options, suggestions(), {run.value().c_str()});
  if (options.format() == "text" && !options.has("quiet")) {
    listed.text += '\n' + printable(run.text(0, 1)) + '\n';
  }
  return print(options, listed);
}

int suggest(Database& database, const Options& options) {
  const char* label = options.value("label");
  require_results(database);
  return print(options, render(database, options, suggestions(), {label}));
}

int explain(Database& database, const Options& options) {
  Strings values = options.arguments;
  Parameters parameters(4, nullptr);
  for (size_t i = 0; i < values.size(); ++i) {
    const bool is_table = i % 2 == 0;
    values[i] = is_table ? database.table_oid(values[i]) : array_literal(split_columns(values[i]));
    parameters[i] = values[i].c_str();
  }
  const std::string from = " FROM @extschema@.spind_explain($1, $2, $3, $4)";
  if (options.format() != "text") {
    return print(options, render(database, options, {"SELECT *" + from}, parameters));
  }

  const Result lines = database.query(R"(
      SELECT place, unnest(ARRAY[
          concat(replace(verdict, '_', ' '), ': ' || parent, ' WHERE ' || condition,
                 ', id ' || id),
          '  ' || nullif(concat_ws(', ', 'score ' || round(score::numeric, 2),
                                   'coverage ' || trunc(100 * coverage::numeric, 2) || '%',
                                   'orphans ' || orphan_rows,
                                   'placeholders ' || placeholder_rows), '')]
          || ARRAY(SELECT '  - ' || unnest(reasons)))
      FROM (SELECT row_number() OVER () AS place, *)" +
                                          from + ") AS explained",
                                      parameters);
  std::string text;
  for (int row = 0; row < lines.rows(); ++row) {
    if (row > 0 && lines.text(row, 0) != lines.text(row - 1, 0)) text += '\n';
    if (!lines.text(row, 1).empty()) text += printable(lines.text(row, 1)) + '\n';
  }
  return print(options, {text});
}

int orphans(Database& database, const Options& options) {
  Parameters parameters = {options.argument(0)};
  const char* limit = options.value("max-rows");
  if (limit != nullptr) parameters.push_back(std::string_view(limit) == "all" ? nullptr : limit);
  const std::string call = limit != nullptr ? "spind_orphans($1, $2)" : "spind_orphans($1)";
  const Listing listing = {"SELECT * FROM @extschema@." + call, "*", "No orphans."};
  return print(options, render(database, options, listing, parameters));
}

std::string ddl_script(Database& database, const char* id) {
  const Result steps = database.query(
      "SELECT concat(step, '. ', note, ' (lock: ' || lock || ')'), sql "
      "FROM @extschema@.spind_ddl($1) ORDER BY step",
      {id});
  if (steps.rows() == 0) return "-- Nothing is left to do.\n";
  std::string script;
  for (int row = 0; row < steps.rows(); ++row) {
    // A line break in a name must not end the comment.
    const std::string sql = steps.text(row, 1);
    script += (row > 0 ? "\n-- " : "-- ") + printable(steps.text(row, 0)) + '\n' + sql +
              (sql.ends_with(';') ? "\n" : ";\n");
  }
  return script;
}

int ddl(Database& database, const Options& options) {
  const char* id = options.argument(0);
  if (options.format() == "text") return print(options, {ddl_script(database, id)});
  return print(options,
               render(database, options, {"SELECT * FROM @extschema@.spind_ddl($1)"}, {id}));
}

int accept(Database& database, const Options& options) {
  return decide(database, options, "accept");
}

int reject(Database& database, const Options& options) {
  return decide(database, options, "reject");
}

int check(Database& database, const Options& options) {
  const std::string tolerated = options.has("max-orphans") ? options.value("max-orphans") : "0";
  if (tolerated.empty() || tolerated.find_first_not_of("0123456789") != std::string::npos) {
    fail_usage("--max-orphans needs a whole number from 0, not \"" + tolerated + '"');
  }
  const Listing counts = {"SELECT * FROM @extschema@.spind_check($1)",
                          "id, " + both_sides("condition") +
                              ", orphan_rows AS orphans, orphans_before AS before, "
                              "concat_ws(': ', change, note) AS change",
                          "Nothing to check.",
                          "CASE WHEN orphan_rows IS NULL THEN " + std::to_string(kFailed) +
                              " WHEN orphan_rows > $2::numeric THEN " +
                              std::to_string(kOrphansFound) + " ELSE 0 END"};
  const int status = print(
      options, render(database, options, counts, {options.value("label"), tolerated.c_str()}));
  if (status == kFailed) throw Failure{"not every relationship could be counted"};
  return status;
}

int export_keys(Database& database, const Options& options) {
  if (options.has("format") == (options.argument(0) != nullptr)) {
    fail_usage("\"export\" needs one format: sql, json, mermaid, dot, dbml, dbt, tbls or metanome");
  }
  const char* table = options.value("around");
  const std::string around = table != nullptr ? database.table_oid(table) : "";
  const char* format = options.has("format") ? options.value("format") : options.argument(0);
  const Parameters parameters = {format, options.value("label"),
                                 table != nullptr ? around.c_str() : nullptr};
  std::string text =
      database.query("SELECT @extschema@.spind_export($1, $2, $3)", parameters).value();
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  return print(options, {text});
}

}  // namespace spind::cli
