#include "client/services/local.h"

#include <algorithm>

#include "client/formats/utf8.h"
#include "client/host/local_host.h"
#include "client/output.h"
#include "client/services/record_rows.h"
#include "client/services/transcoder.h"
#include "client/signals.h"
#include "client/state/state_file.h"
#include "core/app/growth.h"

namespace spind::client {
namespace {

// The columns of the extension's functions and views.  "%s" stands for kSides.
constexpr char kSides[] = "dep_schema, dep_table, dep_columns, ref_schema, ref_table, ref_columns";
constexpr char kFound[] =
    "%s, arity, coverage, total, violations, dep_distinct, ref_distinct, ref_is_unique, "
    "is_maximal, "
    "fk_score";
constexpr char kSuggested[] =
    "id, label, %s, condition, score, confidence, coverage, orphan_rows, placeholder_rows, status, "
    "reasons, decision, run_id, deleted_orphan_rows, null_rows, is_broken";
constexpr char kSkipped[] = "run_id, label, schema_name, table_name, column_name, reason, relid";
constexpr char kUnresolved[] = "label, dep_schema, dep_table, dep_columns, reason, run_id";
constexpr char kDecided[] =
    "id, decision, %s, has_condition, decided_by, decided_at, for_everyone, note, condition";
constexpr char kRun[] =
    "run_id, label, role, is_current, options, started_at, finished_at, tables_read, columns_read, "
    "rows_read, workers, temp_bytes, phase_seconds, candidates, results, complete_arity, counters";
constexpr char kCounted[] =
    "label, run_id, id, %s, condition, total, orphan_rows, placeholder_rows, orphans_before, "
    "change, "
    "below_threshold, note, counted_at, role, is_check, is_latest";
constexpr char kChanged[] =
    "label, run_id, id, %s, orphans_before, orphan_rows, change, condition, total, "
    "below_threshold, "
    "note, counted_at, role, is_check";
constexpr char kChecked[] =
    "id, %s, condition, total, orphan_rows, placeholder_rows, coverage, orphans_before, change, "
    "note";
constexpr char kRecounted[] = "total, orphan_rows, placeholder_rows, deleted_orphan_rows";
constexpr char kExplained[] =
    "id, verdict, parent, condition, score, coverage, orphan_rows, placeholder_rows, reasons";
constexpr char kSteps[] = "step, sql, lock, note";

std::string with_sides(const char* columns) { return subst(columns, kSides); }

// As regrole prints them.
Rows with_role_names(Rows rows, app::Database& database) {
  const std::size_t column = place_of(rows.headings, "role");
  rows.headings[column].holds = Holds::kText;
  std::map<Cell, Cell> names;
  for (Cells& row : rows.cells) {
    const auto [known, is_new] = names.try_emplace(row[column], row[column]);
    const std::string name = is_new ? database.name_of_role(std::stoul(row[column].value())) : "";
    if (!name.empty()) known->second = database.server().quote(name);
    row[column] = known->second;
  }
  return rows;
}

// As jsonb prints them, which has its own order and spacing.
Rows with_jsonb(Rows rows, const Strings& columns, Connection& connection) {
  std::vector<Cell*> cells;
  for (const std::string& name : columns) {
    const std::size_t column = place_of(rows.headings, name);
    rows.headings[column].holds = Holds::kJson;
    for (Cells& row : rows.cells) cells.push_back(&row[column]);
  }
  const Strings given = spell_each(cells, [](const Cell* cell) { return cell->value(); });
  const Result printed = connection.query("SELECT unnest($1::jsonb[])", {array_literal(given)});
  for (int i = 0; i < printed.rows(); ++i) *cells.at(i) = printed.text(i, 0);
  return rows;
}

class LocalService : public Service, Listener {
 public:
  LocalService(Connection& connection, const Options& options, std::string how_to_use_extension)
      : Service(connection),
        options_(options),
        how_to_use_extension_(std::move(how_to_use_extension)),
        text_(connection) {}

  std::optional<std::string> state_path() override { return state().path(); }
  bool can_store() override { return state().why_read_only().empty(); }

  SearchIndex& search_index() override {
    throw Failure{subst(R"("%s" needs the extension)", options_.command), how_to_use_extension_};
  }

  std::string database_name() override {
    return ask([&](app::Host& host) { return text_.outward(host.database.server().database); });
  }

  std::string current_schema() override { return text_.outward(connection().current_schema()); }

  Oid table(const std::string& name) override {
    const std::string converted = text_.inward(name);
    try {
      return std::stoul(connection().table_oid(converted));
    } catch (const Failure& failure) {
      throw text_.outward(failure);
    }
  }

  // A name that is not ASCII gets quotes in any encoding.
  std::map<std::string, std::string> quoted(const std::set<std::string>& names) override {
    return ask([&](app::Host& host) {
      std::map<std::string, std::string> all;
      for (const std::string& name : names) all[name] = host.database.server().quote(name);
      return all;
    });
  }

  void check_arguments(const app::Arguments& arguments) override {
    ask([&](app::Host&) { return local_host().request_for(inward(arguments)); });
  }

  Rows discover_only(const app::Arguments& arguments, ProgressBar& bar) override {
    return rows([&](app::Host&) {
      RecordRows found(with_sides(kFound));
      run(arguments, bar, [&](const model::Result& result) { found.add(result); });
      return std::move(found.rows);
    });
  }

  Rows discover(const app::Arguments& arguments, ProgressBar& bar) override {
    return rows([&](app::Host& host) {
      std::string label;
      try {
        label = run(arguments, bar, [](const model::Result&) {});
      } catch (const Error&) {
        note_failure(host.database);
        throw;
      } catch (const Failure&) {
        note_failure(host.database);
        throw;
      }
      Rows own{{{"label"}, {"rows_read"}, {"rows_reused"}, {"seconds"}}};
      for (const Run& run : app::runs(host)) {
        if (!run.is_current || run.label != label || run.role != host.database.role()) continue;
        const double seconds = static_cast<double>(run.finished_at - run.started_at) / 1e6;
        own.cells.push_back({label, as_json(run.rows_read), "0", as_json(std::max(seconds, 0.0))});
      }
      return own;
    });
  }

  Rows check(const Label& label) override {
    return rows([&](app::Host& host) {
      return rows_of(app::check(host, text_.inward(label)), with_sides(kChecked));
    });
  }

  Rows recount(Id id) override {
    return rows(
        [&](app::Host& host) { return rows_of(std::vector{app::recount(host, id)}, kRecounted); });
  }

  void decide(const std::vector<Id>& ids, Verdict verdict, const Cell& note) override {
    change_decisions([&](app::Host& host) { app::decide(host, ids, verdict, text_.inward(note)); });
  }

  Id declare(const NamedSide& dep, const NamedSide& ref, const Cell& note) override {
    return change_decisions([&](app::Host& host) {
      return app::declare(host, text_.inward(dep), text_.inward(ref), text_.inward(note));
    });
  }

  void retract(Id id) override {
    change_decisions([&](app::Host& host) { app::retract(host, id); });
  }

  std::int64_t import_decisions(const std::string& file) override {
    return change_decisions(
        [&](app::Host& host) { return app::import_decisions(host, text_.inward(file)); });
  }

  // The copy of the decisions is in UTF-8, as a database of any encoding may import it.
  void commit() override {
    if (!state().is_writing()) return;
    if (has_new_decisions_) state().keep_decisions(export_as("decisions", {}));
    check_signals();
    state().commit();
  }

  Rows list(View view) override {
    return rows([&](app::Host& host) { return rows_in(view, host); });
  }

  Rows keys(const Label& label) override {
    return rows([&](app::Host& host) {
      return rows_of(app::keys(host, text_.inward(label)), kKeyColumns);
    });
  }

  std::string export_as(const std::string& format, const app::Selection& selection) override {
    app::Selection converted = selection;
    converted.label = text_.inward(selection.label);
    return ask([&](app::Host& host) {
      return text_.outward(app::export_as(host, text_.inward(format), converted));
    });
  }

  // A run of this command is its own witness, so one that has never failed says so.
  Rows metrics() override {
    return rows([&](app::Host& host) {
      std::vector<app::Attempts> attempts = state().attempts().find();
      for (const Run& run : host.store.runs().find({"is_current", 1}))
        attempts.push_back({run.label, run.role});
      return rows_of(app::metrics(host, attempts, 0), "name, help, keys, texts, value");
    });
  }

  Rows baselines() override {
    return rows([&](app::Host& host) {
      app::Reader reader(host);
      RecordRows all("id, baseline, is_first");
      for (const auto& each : app::baselines(reader)) all.add(each.second);
      return std::move(all.rows);
    });
  }

  Rows explain(Id id) override {
    return rows([&](app::Host& host) { return rows_of(app::explain(host, id), kExplained); });
  }

  Rows explain(const NamedSide& dep, const NamedSide& ref) override {
    return rows([&](app::Host& host) {
      return rows_of(app::explain(host, text_.inward(dep), text_.inward(ref)), kExplained);
    });
  }

  Rows orphans(Id id, std::optional<std::int32_t> most, bool on_all_rows) override {
    return rows([&](app::Host& host) {
      return rows_of(app::orphans(host, id, most, on_all_rows), "value, rows, kind");
    });
  }

  Rows ddl(Id id, const plan::KeyOptions& options) override {
    plan::KeyOptions converted = options;
    converted.on_delete = text_.inward(options.on_delete);
    return rows([&](app::Host& host) { return rows_of(app::ddl(host, id, converted), kSteps); });
  }

  Rows fix(Id id, const std::string& strategy) override {
    return rows([&](app::Host& host) {
      return rows_of(app::repair(host, id, text_.inward(strategy)), kSteps);
    });
  }

  Rows undo(Id id) override {
    return rows([&](app::Host& host) { return rows_of(app::undo(host, id), kSteps); });
  }

  std::map<Id, Plan> plans(const std::vector<Id>& ids, const plan::KeyOptions& options) override {
    plan::KeyOptions converted = options;
    converted.on_delete = text_.inward(options.on_delete);
    return ask([&](app::Host& host) {
      std::map<Id, Plan> all;
      std::vector<Cell*> cells;
      for (const auto& [id, made] : app::plans(host, ids, converted)) {
        Plan& plan = all[id] = {rows_of(made.steps, kSteps), made.failure};
        add_cells(plan.steps, cells);
        cells.push_back(&plan.failure);
      }
      text_.outward(cells);
      return all;
    });
  }

 private:
  void notice(const Message& message) override {
    if (!options_.has("quiet")) tell("notice", message);
  }
  void warn(const Message& message) override { tell("warning", message); }
  void advance(const Progress& progress) override {
    if (bar_ != nullptr) bar_->draw(progress);
  }

  void tell(const char* level, const Message& message) {
    if (bar_ != nullptr) bar_->clear();
    say(level, text_.outward(Failure{message.text, message.hint, message.detail}));
  }

  // This and the host wait for their first use, as a command may first change settings.
  StateFile& state() {
    if (!state_) state_.emplace(options_.value("state"), connection());
    return *state_;
  }

  LocalHost& local_host() {
    if (!host_) host_.emplace(connection(), state(), static_cast<Listener&>(*this));
    return *host_;
  }

  template <typename Call>
  std::invoke_result_t<Call, app::Host&> ask(const Call& call) {
    try {
      return call(local_host().core());
    } catch (const Error& error) {
      const auto& [text, hint, detail] = error.message();
      throw text_.outward(Failure{text, hint, detail, error.sqlstate()});
    } catch (const Failure& failure) {
      // One that is not the server's may have the name of a file, which is in UTF-8 already.
      if (failure.sqlstate.empty() && is_valid_utf8(failure.message + failure.detail)) throw;
      throw text_.outward(failure);
    }
  }

  Rows rows(const std::function<Rows(app::Host&)>& call) { return text_.outward(ask(call)); }

  template <typename Call>
  std::invoke_result_t<Call, app::Host&> change_decisions(const Call& call) {
    has_new_decisions_ = true;
    return ask(call);
  }

  // Returns the label.
  app::Arguments inward(app::Arguments arguments) {
    arguments.schemas = text_.inward(arguments.schemas);
    arguments.exclude = text_.inward(arguments.exclude);
    arguments.label = text_.inward(arguments.label);
    for (std::string* choice :
         {&arguments.search, &arguments.nulls, &arguments.duplicates, &arguments.compare}) {
      *choice = text_.inward(*choice);
    }
    return arguments;
  }

  std::string run(const app::Arguments& given, ProgressBar& bar,
                  const std::function<void(const model::Result&)>& emit) {
    const app::Arguments arguments = inward(given);
    attempted_ = arguments.label.value_or(arguments.tables ? "" : join(arguments.schemas, ","));
    const app::Request request = local_host().request_for(arguments);
    attempted_ = request.label;
    const auto hide = [this](ProgressBar* shown) {
      shown->clear();
      bar_ = nullptr;
    };
    const std::unique_ptr<ProgressBar, decltype(hide)> shown(bar_ = &bar, hide);
    app::discover(local_host().core(), request, emit);
    return request.label;
  }

  // The run's own error matters more than one of the file.
  void note_failure(app::Database& database) {
    try {
      state().note_failure(attempted_, database.role(), database.now());
    } catch (const Failure& failure) {
      say("warning", {"could not note the failed run: " + failure.message});
    }
  }

  Rows rows_in(View view, app::Host& host) {
    switch (view) {
      case View::kSuggestions:
        return rows_of(app::suggestions(host), with_sides(kSuggested));
      case View::kDependencies:
        return rows_of(app::dependencies(host),
                       subst("run_id, label, %s, dep_relid, dep_attnums, ref_relid, ref_attnums",
                             with_sides(kFound)));
      case View::kSkipped:
        return rows_of(app::skipped(host), kSkipped);
      case View::kUnresolved:
        return rows_of(app::unresolved(host), kUnresolved);
      case View::kDecisions:
        return rows_of(app::decisions(host), with_sides(kDecided));
      case View::kRuns: {
        Rows runs = with_role_names(rows_of(app::runs(host), kRun), host.database);
        runs.add_column({"rows_reused", Holds::kNumber}, [](const Row&) { return "0"; });
        return with_jsonb(std::move(runs), {"options", "phase_seconds", "counters"}, connection());
      }
      case View::kHistory: {
        RecordRows history(with_sides(kCounted));
        app::history(host, [&](const app::ListedCount& count) { history.add(count); });
        return with_role_names(std::move(history.rows), host.database);
      }
      case View::kChanges:
        break;
    }
    Rows changes = rows_of(app::changes(host), with_sides(kChanged));
    changes.headings[place_of(changes.headings, "orphan_rows")].name = "orphans_now";
    return with_role_names(std::move(changes), host.database);
  }

  const Options& options_;
  std::string how_to_use_extension_;
  Transcoder text_;
  std::optional<StateFile> state_;
  std::optional<LocalHost> host_;
  ProgressBar* bar_ = nullptr;
  std::string attempted_;  // the label of the last run, as far as it got
  bool has_new_decisions_ = false;
};

}  // namespace

std::unique_ptr<Service> local_service(Connection& connection, const Options& options,
                                       std::string how_to_use_extension) {
  return std::make_unique<LocalService>(connection, options, std::move(how_to_use_extension));
}

}  // namespace spind::client
