// Does the work of the commands: in the extension, or in this process.  Rows have the columns of
// the SQL function or view of the same name.  Text is in UTF-8, except that SQL_ASCII passes as it
// is.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/connection.h"
#include "client/formats/progress_bar.h"
#include "client/rows.h"
#include "core/app/arguments.h"
#include "core/app/calls.h"

namespace spind::client {

using app::Label;
using app::NamedSide;

// What only the extension has.
class SearchIndex {
 public:
  virtual ~SearchIndex() = default;

  // With the schema as the first column.
  virtual Rows refresh(const Strings& schemas, bool is_forced) = 0;
  virtual Rows joinable(const NamedSide& columns, std::int32_t most) = 0;
  virtual Rows search(const std::string& example, std::int32_t most) = 0;
  virtual Rows search_table(Oid table, std::int32_t most) = 0;
};

// So is this.  What it changes needs no commit.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  virtual void schedule(const std::string& times, const app::Arguments& arguments,
                        const Cell& cache_limit) = 0;
  virtual void unschedule(const std::string& label) = 0;
  // Those of this database.
  virtual Rows schedules() = 0;
};

// Its calls throw Failure or Interrupted.
class Service {
 public:
  virtual ~Service() = default;

  // The file that has the results; nothing if the extension has them.
  virtual std::optional<std::string> state_path() = 0;
  virtual bool can_store() = 0;
  // Fails if there is none.
  virtual SearchIndex& search_index() = 0;
  // Null if there is none.
  virtual Scheduler* scheduler() { return nullptr; }

  virtual std::string database_name() = 0;
  // The first schema of the user's search path; empty if none exists.
  virtual std::string current_schema() = 0;
  // A table that the user named as in SQL.
  virtual Oid table(const std::string& name) = 0;
  // Each name as SQL spells it.
  virtual std::map<std::string, std::string> quoted(const std::set<std::string>& names) = 0;

  // Fails where a run would refuse them.  A Scheduler does this by itself.
  virtual void check_arguments(const app::Arguments& /*arguments*/) {}
  // Stores nothing, and returns the dependencies.
  virtual Rows discover_only(const app::Arguments& arguments, ProgressBar& bar) = 0;

  // What these change is lost unless commit() follows.
  // Returns the run's label, rows_read and seconds.
  virtual Rows discover(const app::Arguments& arguments, ProgressBar& bar) = 0;
  virtual Rows check(const Label& label) = 0;
  virtual Rows recount(Id id) = 0;
  virtual void decide(const std::vector<Id>& ids, Verdict verdict, const Cell& note) = 0;
  virtual Id declare(const NamedSide& dep, const NamedSide& ref, const Cell& note) = 0;
  virtual void retract(Id id) = 0;
  virtual std::int64_t import_decisions(const std::string& file) = 0;
  virtual void commit() = 0;

  enum class View : std::uint8_t {
    kSuggestions,
    kDependencies,
    kSkipped,
    kUnresolved,
    kDecisions,
    kRuns,
    kHistory,
    kChanges,
  };
  virtual Rows list(View view) = 0;
  // The relationships of the JSON export, with kKeyColumns.  Fails if the label is unknown.
  virtual Rows keys(const Label& label) = 0;
  virtual std::string export_as(const std::string& format, const app::Selection& selection) = 0;

  // These have the fields of app::Metric and of app::Baseline.
  virtual Rows metrics() = 0;
  virtual Rows baselines() = 0;

  virtual Rows explain(Id id) = 0;
  virtual Rows explain(const NamedSide& dep, const NamedSide& ref) = 0;
  virtual Rows orphans(Id id, std::optional<std::int32_t> most, bool on_all_rows) = 0;

  virtual Rows ddl(Id id, const plan::KeyOptions& options) = 0;
  virtual Rows fix(Id id, const std::string& strategy) = 0;
  virtual Rows undo(Id id) = 0;

  struct Plan {
    Rows steps;
    Cell failure{};
  };
  // The same as ddl() for each, in few round trips.
  virtual std::map<Id, Plan> plans(const std::vector<Id>& ids, const plan::KeyOptions& options) = 0;

  [[nodiscard]] Connection& connection() const { return connection_; }

 protected:
  explicit Service(Connection& connection) : connection_(connection) {}

  // With their types in SQL.
  static constexpr std::string_view kKeyColumns =
      "id bigint, dep_schema text, dep_table text, dep_columns text[], ref_schema text, "
      "ref_table text, ref_columns text[], condition text, skips_deleted_rows boolean, "
      "decision text, status text, label text, score float8, confidence text, reasons text[], "
      "coverage float8, orphan_rows bigint, placeholder_rows bigint, deleted_orphan_rows bigint, "
      "is_broken boolean, held_back text, identity text";

 private:
  Connection& connection_;
};

}  // namespace spind::client
