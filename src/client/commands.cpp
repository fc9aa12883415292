// The commands that work on stored suggestions.

#include "client/commands.h"

#include <algorithm>

#include "client/listing.h"
#include "client/output.h"

namespace spind::client {
namespace {

const char* checked_id(const std::string& word) {
  if (!is_whole_number(word)) {
    throw Failure{'"' + word + "\" is not the id of a suggestion", "\"spind suggest\" lists them."};
  }
  return word.c_str();
}

// The call of spind_explain, for a suggestion's id or for the names that were given.
Listing explanations(Database& database, const Options& options) {
  const Strings& words = options.arguments;
  if (words.size() == 1) {
    if (is_whole_number(words[0]))
      return {"SELECT * FROM @extschema@.spind_explain($1::bigint)", {words[0]}};
    throw Failure{"\"explain\" needs an id, or a table and its columns",
                  "For example: spind explain orders tenant_id,customer_id"};
  }
  Parameters sides(4);
  for (size_t i = 0; i < words.size(); ++i) {
    sides[i] = i % 2 == 0 ? database.table_oid(words[i]) : array_literal(split_columns(words[i]));
  }
  return {
      "SELECT * FROM @extschema@.spind_explain($1::regclass, $2::text[], $3::regclass, $4::text[])",
      sides};
}

bool skips_deleted_rows(Database& database, const char* id) {
  const char* query = R"(
      SELECT jsonb_path_exists(@extschema@.spind_export('json'::text, NULL::text, NULL::regclass)::jsonb,
                               '$.*[*] ? (@.id == $id && @.skips_deleted_rows == true)',
                               jsonb_build_object('id', $1::bigint)))";
  return database.query(query, {id}).value() == "t";
}

// psql takes a script from a pipe to be in the database's encoding.
std::string for_psql(Database& database, const std::string& script) {
  const bool is_utf8 = database.query("SHOW server_encoding").value() == "UTF8";
  return is_utf8 ? script : "SET client_encoding = 'UTF8';\n\n" + script;
}

int decide(Database& database, const Options& options, const std::string& decision) {
  std::string confirmations;
  database.query("BEGIN");
  for (const std::string& id : options.arguments) {
    database.query("SELECT @extschema@.spind_" + decision + "($1::bigint, $2::text)",
                   {checked_id(id), options.value("note")});
    confirmations += subst("Suggestion %s is %sed.\n", id, decision);
  }
  database.query("COMMIT");
  return print(options, options.has("quiet") ? "" : confirmations);
}

}  // namespace

void require_results(Database& database) {
  // A role sees no runs of other roles, but may see what they found.
  const Result any = database.query(R"(
      SELECT EXISTS (TABLE @extschema@.spind_runs) OR EXISTS (TABLE @extschema@.spind_fk_suggestions)
          OR EXISTS (TABLE @extschema@.spind_history) OR EXISTS (TABLE @extschema@.spind_inds))");
  if (any.value() != "t") {
    throw Failure{"there are no stored results that you may read", "Run \"spind discover\" first."};
  }
}

int explain(Database& database, const Options& options) {
  const Listing parents = explanations(database, options);
  if (options.format() != "text") return print(database, options, parents);

  const char* in_lines = R"(
      SELECT line, place = 1 FROM (%s) AS parents, unnest(ARRAY[
          concat(replace(verdict, '_', ' '), ': ' || parent, ', for rows WHERE ' || condition),
          concat_ws(', ', 'id ' || id, 'score ' || round(score::numeric, 2),
                    'coverage ' || trim_scale(trunc(100 * coverage::numeric, 2)) || '%%',
                    'orphans ' || orphan_rows, 'placeholders ' || nullif(placeholder_rows, 0))]
          || ARRAY(SELECT '- ' || unnest(reasons))) WITH ORDINALITY AS lines (line, place)
      WHERE line <> '')";
  const Result lines = database.query(subst(in_lines, parents.query), parents.parameters);
  std::string text;
  for (int row = 0; row < lines.rows(); ++row) {
    const bool is_heading = lines.text(row, 1) == "t";
    text += !is_heading ? "  " : row > 0 ? "\n" : "";
    text +=
        wrapped(printable(lines.text(row, 0)), is_heading ? 0 : 2, output_width(options)) + '\n';
  }
  return print(options, text);
}

int orphans(Database& database, const Options& options) {
  const std::string limit = options.value("max-rows", "100");
  const bool is_limited = limit != "all";
  const char* id = checked_id(options.arguments[0]);
  const bool is_live_only = !options.has("all-rows") && skips_deleted_rows(database, id);
  // Quotes show what sets a near miss apart, and keep the empty string visible.
  const Listing listing = {
      "SELECT * FROM @extschema@.spind_orphans($1::bigint, $2::int, $3::bool)",
      {id, is_limited ? limit.c_str() : nullptr, options.value("all-rows", "false")},
      "rows, kind, CASE WHEN value ~ '^$|^[[:space:]'']|[[:space:]]$'"
      "            THEN '''' || value || '''' ELSE value END AS value",
      is_live_only ? "No orphans in the live rows." : "No orphans."};
  const Rendered rendered = render(database, options, listing);
  print(options, rendered.text);
  if (is_limited && rendered.verdicts.size() == std::stoul(limit) && !options.has("quiet")) {
    say("notice", {"there may be more values than these " + limit + "; see --max-rows"});
  }
  if (is_live_only && !options.has("quiet")) {
    say("notice", {"a constraint also checks the soft-deleted rows; see --all-rows"});
  }
  return kSuccess;
}

namespace {

constexpr const char* kPlan =
    "@extschema@.spind_ddl($1::bigint, $2::text, $3::boolean, $4::boolean)";

Parameters plan_arguments(const char* id, const Options& options) {
  if (options.has("deferred") && options.has("no-deferred")) {
    fail_usage("options --deferred and --no-deferred cannot be used together");
  }
  return {id, options.value("on-delete"),
          options.has("no-deferred") ? "false" : options.value("deferred"),
          options.has("no-index") ? "false" : "true"};
}

}  // namespace

std::string ddl_script(Database& database, const char* id, const Options& options) {
  const Result steps = database.query(
      subst("SELECT concat(step, '. ', note, ' (lock: ' || nullif(lock, 'none') || ')'), sql "
            "FROM %s ORDER BY step",
            kPlan),
      plan_arguments(id, options));
  return as_script(steps, "Nothing is left to do.");
}

int ddl(Database& database, const Options& options) {
  const char* id = checked_id(options.arguments[0]);
  if (options.format() == "text")
    return print(options, for_psql(database, ddl_script(database, id, options)));
  return print(database, options, {subst("SELECT * FROM %s", kPlan), plan_arguments(id, options)});
}

int accept(Database& database, const Options& options) {
  return decide(database, options, "accept");
}

int reject(Database& database, const Options& options) {
  return decide(database, options, "reject");
}

int check(Database& database, const Options& options) {
  const std::string tolerated = options.value("max-orphans", "0");
  const Listing counts = {
      "SELECT * FROM @extschema@.spind_check($1::text)",
      {options.value("label"), tolerated},
      "id, orphan_rows AS orphans, orphans_before AS before, change, concat(" +
          relationship_text("condition") + ", ': ' || note) AS relationship",
      "Nothing to check.",
      subst(
          "CASE WHEN orphan_rows IS NULL THEN %s WHEN orphan_rows > $2::numeric THEN %s ELSE 0 END",
          kFailed, kOrphansFound)};
  const Rendered rendered = render(database, options, counts);
  print(options, rendered.text);

  if (rendered.verdicts.empty()) {
    throw Failure{"no relationship is watched, so nothing was checked",
                  "\"spind suggest\" lists the candidates, and \"spind accept ID\" watches one."};
  }
  const auto uncounted = std::ranges::count(rendered.verdicts, kFailed);
  const auto violated = std::ranges::count(rendered.verdicts, kOrphansFound);
  const std::string of_all = subst("of %s relationships", rendered.verdicts.size());
  if (violated > 0) {
    say("warning",
        {subst("found %sorphans in %s %s",
               tolerated == "0" ? "" : subst("more than %s ", tolerated), violated, of_all)});
  }
  if (uncounted > 0) throw Failure{subst("could not count %s %s", uncounted, of_all)};
  return violated > 0 ? kOrphansFound : kSuccess;
}

int export_keys(Database& database, const Options& options) {
  if (options.has("format") == (options.argument(0) != nullptr)) {
    fail_usage(
        "\"export\" needs one format: sql, decisions, json, mermaid, dot, dbml, dbt, tbls or "
        "metanome");
  }
  const char* format = options.value("format", options.argument(0));
  Parameters parameters = {format, options.value("label"), nullptr};
  if (options.has("around")) parameters[2] = database.table_oid(options.value("around"));
  std::string text =
      database
          .query("SELECT @extschema@.spind_export($1::text, $2::text, $3::regclass)", parameters)
          .value();
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  return print(options, lower_case(format) == "sql" ? for_psql(database, text) : text);
}

}  // namespace spind::client
