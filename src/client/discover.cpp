// The commands that list suggestions: those of a new run, and the stored ones.

#include "client/commands.h"
#include "client/listing.h"
#include "client/output.h"
#include "client/progress.h"

namespace spind::client {
namespace {

// The options that are arguments of spind_discover as they stand, with their types.
constexpr std::pair<const char*, const char*> kPassedOn[] = {
    {"threshold", "float8"},   {"max-arity", "int"},   {"search", "text"},
    {"nulls", "text"},         {"duplicates", "text"}, {"compare", "text"},
    {"include-empty", "bool"}, {"nested", "bool"},     {"label", "text"}};

// A null label stands for all.  The view has only the newest label that found a suggestion.
Listing suggestions(const Parameter& label) {
  return {R"(
      SELECT * FROM @extschema@.spind_fk_suggestions
      WHERE $1::text IS NULL OR id IN (
          SELECT jsonb_path_query(@extschema@.spind_export('json'::text, $1::text, NULL::regclass)::jsonb,
                                  '$.relationships[*] ? (@.label != null).id')::bigint)
      ORDER BY is_broken DESC, score DESC NULLS LAST, id)",
          {label},
          "id, confidence, status, orphan_rows AS orphans, nullif(placeholder_rows, 0) AS "
          "placeholders, deleted_orphan_rows AS deleted_orphans," +
              relationship_text("condition") + " AS relationship",
          "No suggestions."};
}

// The call of spind_discover with just the arguments that were given, so its defaults hold.
Listing dependencies(const Options& options, const Strings& schemas, const Strings& tables) {
  Strings list;
  Parameters values;
  const auto add = [&](const char* name, const std::string& value, const char* type) {
    values.emplace_back(value);
    list.push_back(subst("%s => $%s::%s", replaced(name, "-", "_"), values.size(), type));
  };
  // Even where tables replace it, this picks one of the function's two forms.
  if (schemas.size() > 1) add("schemas", array_literal(schemas), "text[]");
  if (schemas.size() == 1) add("schema", schemas[0], "text");
  for (const auto& [name, type] : kPassedOn) {
    if (options.has(name)) add(name, options.value(name), type);
  }
  if (!tables.empty()) add("tables", array_literal(tables), "regclass[]");
  if (options.has("exclude")) add("exclude", array_literal(options.values("exclude")), "text[]");
  if (options.has("no-store")) add("store", "false", "bool");
  return {subst("SELECT * FROM @extschema@.spind_discover(%s)", join(list, ", ")), values,
          "round(fk_score::numeric, 2) AS fk_score, trunc(coverage::numeric, 4) AS coverage, "
          "violations, " +
              relationship_text("NULL") + " AS dependency",
          "No dependencies."};
}

// The run of this transaction: the role may have stored others meanwhile.  $1 is its label if one
// was given, and $2 and $3 are its schemas and tables.
constexpr char kOwnRun[] = R"(
    SELECT label, format('Read %s rows in %s s, and stored the results under the label "%s".',
                         rows_read, round(extract(epoch FROM finished_at - started_at), 1), label)
    FROM @extschema@.spind_runs, coalesce(options->'tables', options->'schemas') AS searched,
         to_jsonb(coalesce(nullif($3::regclass[]::text[], '{}'), $2::text[])) AS asked
    WHERE is_current AND pg_get_userbyid(role) = current_user AND started_at >= now()
      AND label = coalesce($1::text, label)
    ORDER BY searched @> asked AND searched <@ asked DESC, started_at LIMIT 1)";

}  // namespace

int discover(Database& database, const Options& options) {
  const Strings tables = spell_each(
      options.values("table"), [&](const std::string& name) { return database.table_oid(name); });
  Strings schemas = options.schemas();
  if (schemas.empty() && database.current_schema().empty() && tables.empty()) {
    throw Failure{"no schema on the search path exists", "Name one: spind discover SCHEMA"};
  }
  if (schemas.empty()) schemas = {database.current_schema()};

  const Listing call = dependencies(options, schemas, tables);
  ProgressBar bar(database, options);
  // Only a stored run has suggestions.
  if (options.has("no-store") || database.query("SHOW transaction_read_only").value() == "on") {
    return print(options, render(database, options, call, &bar).text);
  }
  database.query("BEGIN");
  database.query(subst("SELECT count(*) FROM (%s) AS found", call.query), call.parameters, &bar);
  const Result run = database.query(
      kOwnRun, {options.value("label"), array_literal(schemas), array_literal(tables)});
  database.query("COMMIT");
  if (run.rows() == 0) throw Failure{"the run stored nothing that you may read"};

  auto [text, rows] = render(database, options, suggestions(run.value()));
  if (options.format() == "text" && !options.has("quiet")) {
    text += '\n' + printable(run.text(0, 1)) + '\n';
    if (!rows.empty())
      text += "Next: spind explain ID, spind orphans ID, spind ddl ID, spind report -o FILE\n";
  }
  return print(options, text);
}

int suggest(Database& database, const Options& options) {
  require_results(database);
  return print(database, options, suggestions(options.value("label")));
}

}  // namespace spind::client
