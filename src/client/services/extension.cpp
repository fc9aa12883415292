#include "client/services/extension.h"

#include <utility>

#include "client/services/cron.h"
#include "client/services/run_watcher.h"
#include "core/model/arrays.h"
#include "core/model/json.h"

namespace spind::client {
namespace {

// The numbers are fixed in pg_type.dat.
Holds held_by(Oid type) {
  static const std::map<Oid, Holds> known = {
      {16, Holds::kBoolean},   {20, Holds::kNumber},    {21, Holds::kNumber},
      {23, Holds::kNumber},    {26, Holds::kNumber},    {701, Holds::kNumber},
      {1700, Holds::kNumber},  {1005, Holds::kNumbers}, {1007, Holds::kNumbers},
      {1016, Holds::kNumbers}, {1009, Holds::kTexts},   {1184, Holds::kTime},
      {3802, Holds::kJson}};
  const auto found = known.find(type);
  return found != known.end() ? found->second : Holds::kText;
}

Rows rows_in(const Result& result) {
  Rows rows;
  for (int column = 0; column < result.columns(); ++column) {
    rows.headings.push_back(
        {PQfname(result.get(), column), held_by(PQftype(result.get(), column))});
  }
  for (int row = 0; row < result.rows(); ++row) {
    Cells& cells = rows.cells.emplace_back();
    for (int column = 0; column < result.columns(); ++column) {
      cells.push_back(result.is_null(row, column) ? Cell() : result.text(row, column));
    }
  }
  return rows;
}

// A value as a parameter.
Parameter passed(const std::string& text) { return text; }
Parameter passed(const Strings& list) { return array_literal(list); }
template <std::integral Number>
Parameter passed(const std::vector<Number>& ids) {
  return array_literal(spell_each(ids, [](Number id) { return std::to_string(id); }));
}
template <typename Number>
requires std::is_arithmetic_v<Number> Parameter passed(Number number) { return as_json(number); }
template <typename Value>
Parameter passed(const std::optional<Value>& value) {
  return value ? passed(*value) : Parameter();
}

template <typename... Values>
Parameters pass(const Values&... values) {
  return {passed(values)...};
}

std::optional<Oid> if_given(Oid table) { return table != 0 ? std::optional(table) : std::nullopt; }

// In the order of Service::View.
constexpr const char* kViews[] = {"spind_fk_suggestions", "spind_inds",      "spind_skipped",
                                  "spind_unresolved",     "spind_decisions", "spind_runs",
                                  "spind_history",        "spind_changes"};

constexpr char kRunArguments[] = R"(
    schemas => $1::pg_catalog.text[], threshold => $2::pg_catalog.float8, max_arity => $3::integer,
    search => $4::pg_catalog.text, nulls => $5::pg_catalog.text, duplicates => $6::pg_catalog.text,
    compare => $7::pg_catalog.text, tables => $8::pg_catalog.regclass[],
    exclude => $9::pg_catalog.text[], include_empty => $10::boolean, nested => $11::boolean,
    label => $12::pg_catalog.text, store => $13::boolean)";

Parameters run_parameters(const app::Arguments& given) {
  return pass(given.schemas, given.threshold, given.max_arity, given.search, given.nulls,
              given.duplicates, given.compare, given.tables, given.exclude, given.include_empty,
              given.nested, given.label, given.store);
}

// The run of this transaction: the role may have stored others meanwhile.  $1 is its label if one
// was given, and $2 and $3 are its schemas and tables.
constexpr char kOwnRun[] = R"(
    SELECT label, rows_read, rows_reused, extract(epoch FROM finished_at - started_at) AS seconds
    FROM @extschema@.spind_runs, coalesce(options->'tables', options->'schemas') AS searched,
         to_jsonb(coalesce($3::regclass[]::text[], $2::text[])) AS asked
    WHERE is_current AND pg_get_userbyid(role) = current_user AND started_at >= now()
      AND label = coalesce($1::text, label)
    ORDER BY searched @> asked AND searched <@ asked DESC, started_at LIMIT 1)";

// Whoever may create in the extension's schema can overload its functions, so each argument is cast
// to its exact type.
class ExtensionService : public Service, SearchIndex, Scheduler {
 public:
  ExtensionService(Connection& connection, std::string schema)
      : Service(connection), schema_(std::move(schema)) {
    // The server then stops even if the command is killed.
    connection.set("client_connection_check_interval", "1s");
    connection.set("extra_float_digits", "1");
  }

  std::optional<std::string> state_path() override { return std::nullopt; }
  bool can_store() override { return query("SHOW transaction_read_only").value() == "off"; }
  SearchIndex& search_index() override { return *this; }
  Scheduler* scheduler() override { return this; }

  std::string database_name() override { return query("SELECT current_database()").value(); }
  std::string current_schema() override { return connection().current_schema(); }
  Oid table(const std::string& name) override { return std::stoul(connection().table_oid(name)); }

  std::map<std::string, std::string> quoted(const std::set<std::string>& names) override {
    const Result found = query("SELECT name, quote_ident(name) FROM unnest($1::text[]) AS name",
                               pass(Strings(names.begin(), names.end())));
    std::map<std::string, std::string> all;
    for (int row = 0; row < found.rows(); ++row) all[found.text(row, 0)] = found.text(row, 1);
    return all;
  }

  Rows discover_only(const app::Arguments& arguments, ProgressBar& bar) override {
    return rows_in(run("*", arguments, bar));
  }

  Rows discover(const app::Arguments& arguments, ProgressBar& bar) override {
    begin();
    run("pg_catalog.count(*)", arguments, bar);
    return rows_in(query(kOwnRun, pass(arguments.label, arguments.schemas, arguments.tables)));
  }

  Rows check(const Label& label) override { return change("spind_check($1::text)", pass(label)); }
  Rows recount(Id id) override { return change("spind_recount($1::bigint)", pass(id)); }

  void decide(const std::vector<Id>& ids, Verdict verdict, const Cell& note) override {
    begin();
    query(subst("SELECT @extschema@.spind_%s(id, $2::text) FROM unnest($1::bigint[]) id",
                verdict == Verdict::kRejected ? "reject" : "accept"),
          pass(ids, note));
  }

  Id declare(const NamedSide& dep, const NamedSide& ref, const Cell& note) override {
    const Rows id =
        change("spind_declare($1::regclass, $2::text[], $3::regclass, $4::text[], $5::text)",
               pass(dep.table, dep.columns, ref.table, ref.columns, note));
    return std::stoll(id.front().text("spind_declare"));
  }

  void retract(Id id) override { change("spind_retract($1::bigint)", pass(id)); }

  std::int64_t import_decisions(const std::string& file) override {
    return std::stoll(change("spind_import($1::text)", pass(file)).front().text("spind_import"));
  }

  void commit() override {
    if (std::exchange(is_in_transaction_, false)) connection().execute("COMMIT");
  }

  Rows list(View view) override {
    return rows_in(connection().query(subst("TABLE %s.%s", schema_, kViews[static_cast<int>(view)]),
                                      {}, nullptr, {{"DateStyle", "ISO"}, {"TimeZone", "UTC"}}));
  }

  Rows keys(const Label& label) override {
    const char* sql = R"(
        SELECT * FROM jsonb_to_recordset(
            @extschema@.spind_export('json'::text, $1::text, NULL::regclass)::jsonb->'relationships')
            AS key (%s))";
    return rows_in(query(subst(sql, kKeyColumns), pass(label)));
  }

  std::string export_as(const std::string& format, const app::Selection& selection) override {
    const auto& [label, around, ids] = selection;
    if (!ids) {
      return query("SELECT @extschema@.spind_export($1::text, $2::text, $3::regclass)",
                   pass(format, label, if_given(around)))
          .value();
    }
    return query("SELECT @extschema@.spind_export($1::text, $2::bigint[], $3::regclass, $4::text)",
                 pass(format, ids, if_given(around), label))
        .value();
  }

  // Through the view, which a DBA may have revoked.
  Rows metrics() override {
    return rows_in(query(R"(
        SELECT name, help, keys, ARRAY(SELECT labels->>unnest(keys)) AS texts, value
        FROM @extschema@.spind_metrics, LATERAL (SELECT ARRAY(
            SELECT key FROM jsonb_object_keys(labels) AS key ORDER BY key COLLATE "C")) AS sorted (keys))"));
  }

  Rows baselines() override { return rows_in(query("SELECT * FROM spind_internal.baselines()")); }

  Rows explain(Id id) override { return call("spind_explain($1::bigint)", pass(id)); }

  Rows explain(const NamedSide& dep, const NamedSide& ref) override {
    return call("spind_explain($1::regclass, $2::text[], $3::regclass, $4::text[])",
                pass(dep.table, dep.columns, if_given(ref.table), ref.columns));
  }

  Rows orphans(Id id, std::optional<std::int32_t> most, bool on_all_rows) override {
    return call("spind_orphans($1::bigint, $2::int, $3::bool)", pass(id, most, on_all_rows));
  }

  Rows ddl(Id id, const plan::KeyOptions& options) override {
    return call("spind_ddl($1::bigint, $2::text, $3::bool, $4::bool)",
                pass(id, options.on_delete, options.deferred, options.with_index));
  }

  Rows fix(Id id, const std::string& strategy) override {
    return call("spind_fix_sql($1::bigint, $2::text)", pass(id, strategy));
  }

  Rows undo(Id id) override { return call("spind_undo_sql($1::bigint)", pass(id)); }

  std::map<Id, Plan> plans(const std::vector<Id>& ids, const plan::KeyOptions& options) override {
    const Strings statements = spell_each(ids, [&](Id id) {
      return subst("SELECT * FROM %s.spind_ddl(%s::bigint, %s::text, %s::bool, %s)", schema_, id,
                   options.on_delete ? sql_literal(*options.on_delete) : "NULL",
                   as_json(options.deferred), as_json(options.with_index));
    });
    const std::vector<Result> results = connection().try_each(statements, nullptr, {});
    std::map<Id, Plan> all;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      all[ids[i]] = {rows_in(results[i]),
                     results[i].has_failed() ? results[i].failure().message : Cell()};
    }
    return all;
  }

  Rows refresh(const Strings& schemas, bool is_forced) override {
    begin("BEGIN ISOLATION LEVEL READ COMMITTED");
    Rows counts = rows_in(query(
        "SELECT * FROM unnest($1::text[]) AS schema, @extschema@.spind_index(schema, $2::bool)",
        pass(schemas, is_forced)));
    commit();
    return counts;
  }

  Rows joinable(const NamedSide& columns, std::int32_t most) override {
    return call("spind_joinable($1::regclass, $2::text[], $3::int)",
                pass(columns.table, columns.columns, most));
  }

  Rows search(const std::string& example, std::int32_t most) override {
    return call("spind_search($1::jsonb, $2::int)", pass(example, most));
  }

  Rows search_table(Oid table, std::int32_t most) override {
    return call("spind_search_table($1::regclass, $2::int)", pass(table, most));
  }

  void schedule(const std::string& times, const app::Arguments& arguments,
                const Cell& cache_limit) override {
    Parameters parameters = run_parameters(arguments);
    for (const Parameter& more : pass(times, cache_limit)) parameters.push_back(more);
    cron().schedule(
        subst("%s, schedule => $14::pg_catalog.text, cache_limit => $15::pg_catalog.text",
              kRunArguments),
        parameters);
  }

  void unschedule(const std::string& label) override { cron().unschedule(label); }
  Rows schedules() override { return rows_in(cron().schedules()); }

 private:
  Cron& cron() { return cron_ ? *cron_ : cron_.emplace(connection(), schema_); }

  Result query(std::string_view sql, const Parameters& parameters = {},
               Watcher* watcher = nullptr) {
    return connection().query(replaced(sql, "@extschema@", schema_), parameters, watcher);
  }

  Rows call(const std::string& function, const Parameters& parameters) {
    return rows_in(query("SELECT * FROM @extschema@." + function, parameters));
  }

  void begin(const char* statement = "BEGIN") {
    if (!std::exchange(is_in_transaction_, true)) connection().execute(statement);
  }

  Rows change(const std::string& function, const Parameters& parameters) {
    begin();
    return call(function, parameters);
  }

  // Under the user's own search path, on which the rows of a view can depend.
  Result run(const char* columns, const app::Arguments& given, ProgressBar& bar) {
    RunWatcher watcher(connection(), schema_, bar);
    return connection().query(
        subst("SELECT %s FROM %s.spind_discover(%s)", columns, schema_, kRunArguments),
        run_parameters(given), &watcher, {{"search_path", connection().search_path()}});
  }

  std::string schema_;
  std::optional<Cron> cron_;
  bool is_in_transaction_ = false;
};

}  // namespace

std::unique_ptr<Service> extension_service(Connection& connection, const std::string& schema) {
  return std::make_unique<ExtensionService>(connection, schema);
}

}  // namespace spind::client
